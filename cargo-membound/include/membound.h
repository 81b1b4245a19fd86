/* What membound gives to C and C++. The names are those of SV-COMP.
 *
 * membound puts this file on the include path and defines __MEMBOUND__.
 */
#ifndef MEMBOUND_H
#define MEMBOUND_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each call returns every value of its type. */
bool __VERIFIER_nondet_bool(void);
char __VERIFIER_nondet_char(void);
unsigned char __VERIFIER_nondet_uchar(void);
short __VERIFIER_nondet_short(void);
unsigned short __VERIFIER_nondet_ushort(void);
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
long __VERIFIER_nondet_long(void);
unsigned long __VERIFIER_nondet_ulong(void);
long long __VERIFIER_nondet_longlong(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
size_t __VERIFIER_nondet_size_t(void);
float __VERIFIER_nondet_float(void);
double __VERIFIER_nondet_double(void);

/* Gives the bytes arbitrary, initialized values, at the same cost for any size. */
void __VERIFIER_nondet_memory(void *start, size_t size);

/* Drops the runs in which the condition is zero. It never hides an earlier failure. */
void __VERIFIER_assume(int condition);

/* Reaching a call is a failed assertion. */
void reach_error(void);

#ifdef __cplusplus
}
#endif

#endif
