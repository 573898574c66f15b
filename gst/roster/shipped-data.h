/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recipes and the background model that are built into the program. The
 * build generates this function from the files in pipelines/recipes. */
#pragma once

#include <gio/gio.h>

GResource *sid_shipped_get_resource (void);
