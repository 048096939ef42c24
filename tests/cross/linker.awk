# Rewrites an emitted linker.cmd as a GNU linker script with the same memories, sections and stack.
BEGIN {
    # Where GCC puts what cl6x puts in each section. check.sh names the rest .far.NAME.
    inputs[".text"] = ".text .text.*"
    inputs[".const"] = ".const .const.* .c6xabi.extab*"
    split(".switch .cinit .neardata .rodata .bss .far .fardata .data", same)
    for (i in same)
        inputs[same[i]] = same[i]
    print "ENTRY(_c_int00)"
}

function place(name, memory) {
    if (name == ".stack")
        printf "    .stack (NOLOAD) : { . += %s; } > %s\n", stack, memory
    else if (name in inputs)
        printf "    %s : { *(%s) } > %s\n", name, inputs[name], memory
    else
        printf "    %s (NOLOAD) : { *(.far%s) } > %s\n", name, name, memory
    if (name == ".neardata")
        print "    __c6xabi_DSBT_BASE = ADDR(.neardata);"
    # libgcc's division brings in the unwinder.
    if (name == ".const")
        printf "    .exidx : { __exidx_start = .; *(.c6xabi.exidx*) __exidx_end = .; } > %s\n", memory
}

{ gsub(/,/, "") }
/^--stack_size=/ { stack = substr($0, index($0, "=") + 1) }
/^(MEMORY|SECTIONS|\{|\})$/ { print }
$3 == "origin" {
    printf "    %s : ORIGIN = %s, LENGTH = %s\n", $1, $5, $8
    at_origin[$5] = $1
}
$1 == "GROUP" { group = $5 in at_origin ? at_origin[$5] : $5 }
$1 ~ /^\./ { place($1, $3 == "load" ? $5 : group) }
