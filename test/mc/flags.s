# RUN: not gfxobj mc %s 2>&1 | FileCheck %s --check-prefix=UNNAMED
# RUN: not gfxobj mc -mcpu=gfx999 %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
# RUN: not gfxobj mc -mcpu=gfx900 -triple=x86_64 %s 2>&1 | FileCheck %s --check-prefix=TRIPLE
# UNNAMED: error: name the processor
# UNKNOWN: error: 'gfx999' is not a known processor
# TRIPLE: error: unable to get target for 'x86_64'

# RUN: not gfxobj mc -mcpu=gfx900 -fatal-warnings %s 2>&1 | FileCheck %s --check-prefix=FATAL
# RUN: gfxobj mc -mcpu=gfx900 -no-warn -filetype=null %s 2>&1 | count 0
# FATAL: error: careful
.warning "careful"

# RUN: gfxobj mc -mcpu=gfx90a -mattr=-xnack --amdhsa-code-object-version=5 -filetype=obj %s -o %t
# RUN: gfxobj readelf -h %t | FileCheck %s --check-prefix=HEADER
# HEADER: ABI Version: 3
# HEADER: Flags: 0x63f, gfx90a, xnack-, sramecc
