# SPDX-License-Identifier: LGPL-2.1-or-later

.function sid_orc_scale_s16
.dest 4 out gfloat
.source 2 in gint16
.floatparam 4 scale
.temp 4 wide

convswl wide, in
convlf wide, wide
mulf out, wide, scale
