/* Passes for a CPython of a version that does not exist yet. */
#include "tests/programs/prof/burn.h"

const unsigned long Py_Version = 0x036300f0;
const unsigned long PyCode_Type[8] = {[4] = 208};
char _PyRuntime[1024]; // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

__attribute__((noinline)) void PyEval_EvalFrameEx(void) {
    BURN(0.2);
}

int main(void) {
    PyEval_EvalFrameEx();
    return 0;
}
