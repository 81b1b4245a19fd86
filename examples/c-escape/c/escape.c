/* Percent-encoding, as in URLs. */
#include <ctype.h>
#include <stddef.h>

/* The length of the encoded text, without its terminator. */
size_t escaped_length(const unsigned char *bytes, size_t len) {
    size_t total = 0;
    for (size_t i = 0; i < len; i++)
        total += isalnum(bytes[i]) ? 1 : 3;
    return total;
}

/* Writes the encoded text and a terminator. */
void escape(const unsigned char *bytes, size_t len, char *out) {
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < len; i++) {
        if (isalnum(bytes[i])) {
            *out++ = bytes[i];
        } else {
            *out++ = '%';
            *out++ = digits[bytes[i] >> 4];
            *out++ = digits[bytes[i] & 15];
        }
    }
    *out = '\0';
}
