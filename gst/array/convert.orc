# SPDX-License-Identifier: LGPL-2.1-or-later
# Samples to floats, at their own scale.

.function sid_orc_floats_from_s16
.dest 4 out gfloat
.source 2 in gint16
.temp 4 wide

convswl wide, in
convlf out, wide


.function sid_orc_floats_from_s32
.dest 4 out gfloat
.source 4 in gint32

convlf out, in


.function sid_orc_floats_from_f64
.dest 4 out gfloat
.source 8 in gdouble

convdf out, in
