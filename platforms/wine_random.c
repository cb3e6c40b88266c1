/* Wine 8 lacks bcryptprimitives.dll, from which Rust's standard library takes random bytes. */
#include <stddef.h>

unsigned char SystemFunction036(void *buffer, unsigned long size);

__declspec(dllexport) int ProcessPrng(unsigned char *buffer, size_t size) {
    return SystemFunction036(buffer, (unsigned long)size);
}
