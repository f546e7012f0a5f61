/* Implements sdk/jumps.h. Each module that uses it compiles its own copy. */
#include "libssrt/sdk/jumps.h"

#include "libssrt/sdk/arch/frames.h"
#include "libssrt/sdk/interpose.h"
#include "libssrt/sdk/stack.h"

#define FUNCTIONS(X) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)

enum { FUNCTIONS(NEXT_INDEX) };
NEXT_DEFINE(static, FUNCTIONS)

#define JUMP(name)                                                                                 \
    HOOK_UNTYPED(name, jumps_before((const void *)a); return next_call_untyped(real, arguments);)
FUNCTIONS(JUMP)

/* The frame survives only if the target lies between it and the current frame. Any other target is
 * above the frame, or on another coroutine's stack. */
bool jumps_leave(const sigjmp_buf target, uintptr_t frame) {
    uintptr_t sp = arch_jump_sp(target);
    return !ssrt_stack_is_deeper(sp, frame) ||
           !ssrt_stack_is_deeper((uintptr_t)__builtin_frame_address(0), sp);
}
