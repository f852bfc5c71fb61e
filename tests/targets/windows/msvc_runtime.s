# The symbols of Microsoft's static runtime that Rust code needs and MinGW's runtime lacks.

    .text
    .globl __chkstk
__chkstk:
    jmp ___chkstk_ms

    .data
    .globl _fltused
_fltused:
    .long 0

# The vtable of `type_info`. A panic's type descriptor stores its address, and never calls it.
    .globl "??_7type_info@@6B@"
"??_7type_info@@6B@":
    .quad 0
