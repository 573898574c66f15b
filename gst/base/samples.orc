# SPDX-License-Identifier: LGPL-2.1-or-later

.init sid_orc_init

.function sid_orc_floats_from_s16
.dest 4 out gfloat
.source 2 in gint16
.floatparam 4 scale
.temp 4 wide

convswl wide, in
convlf wide, wide
mulf out, wide, scale

.function sid_orc_floats_from_s32
.dest 4 out gfloat
.source 4 in gint32

convlf out, in


.function sid_orc_floats_from_f64
.dest 4 out gfloat
.source 8 in gdouble

convdf out, in
