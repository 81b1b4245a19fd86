/* What membound gives to C and C++. Where SV-COMP has a name, it is used.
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

/* Questions about a pointer. Asking is never a fault. A pointer belongs to the allocation that it
 * was derived from. */

/* Whether the bytes lie in the pointer's live allocation, initialized or not. True of no bytes. */
bool membound_can_read(const void *start, size_t size);
/* The same, and the allocation is not a constant. */
bool membound_can_write(const void *start, size_t size);
/* Whether the pointer has an allocation that is neither freed nor out of scope. */
bool membound_is_live(const void *pointer);
/* Whether both point into one live allocation, or at its end. */
bool membound_same_allocation(const void *first, const void *second);
/* Makes membound_is_modified false for the pointer's whole allocation. */
void membound_reset_modified(const void *pointer);
/* Whether the allocation was written or ended since then. Before the first reset it is true,
 * except of a constant and of a pointer without an allocation. */
bool membound_is_modified(const void *pointer);

#define membound_havoc __VERIFIER_nondet_memory

#ifdef __cplusplus
}
#endif

#endif
