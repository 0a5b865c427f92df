/* Wine 8 lacks bcryptprimitives.dll. Rust's programs need this from it, and so pydantic does. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
  return RtlGenRandom(data, size);
}
