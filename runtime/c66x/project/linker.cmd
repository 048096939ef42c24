/* One image for all the cores of the @CHIP@. Code and constants are shared. The stack and the variables are at local
 * addresses, so each core has its own. */

/* Each core's start-up code gives its own variables their initial values. It would do the same to a section that cores
 * share, while others are using it, so those are NOINIT. */
--rom_model
--stack_size=@STACK_BYTES@
--heap_size=0

MEMORY
{
@MEMORIES@}

SECTIONS
{
    .text : load = @CODE@
    .const : load = @CODE@
    .switch : load = @CODE@
    .cinit : load = @CODE@

    /* The stack grows down, into its guard and then out of the memory. */
    GROUP : load = @LOCAL_ORIGIN@
    {
        .stack_guard
        .stack
        .mailbox : type = NOINIT
    }
    GROUP : load = @LOCAL@
    {
        .neardata
        .rodata
        .bss
    }
    .far : load = @LOCAL@
    .fardata : load = @LOCAL@
    .data : load = @LOCAL@
    .sysmem : load = @LOCAL@
    .cio : load = @LOCAL@

    /* Buffers, which take no room in the image. */
@BUFFERS@}
