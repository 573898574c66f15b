/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib.h>

/* By their bytes, so that the order is the same in every locale. */
void sid_sort_strings (GPtrArray *strings);
