/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Errors of the engines. Messages are whole sentences for the user, without a
 * final full stop, and name the file or value at fault. */
#pragma once

#include <glib.h>

#define SID_ERROR (sid_error_quark ())

typedef enum
{
  SID_ERROR_SETTINGS, /* an option, recipe or argument is wrong */
  SID_ERROR_INPUT, /* the audio or text cannot be used */
  SID_ERROR_LIMIT, /* the input is past a stated limit */
  SID_ERROR_DAMAGED, /* a stored file is not what was written */
  SID_ERROR_VERSION, /* a stored file comes from a later release */
  SID_ERROR_MISMATCH, /* the features are not those of the models */
  SID_ERROR_NOT_FOUND, /* no such person, recipe or channel */
} SidError;

GQuark sid_error_quark (void);

/* Sets the error and gives FALSE, for `return sid_fail (...)`. */
#define sid_fail(error, ...) \
  (g_set_error (error, SID_ERROR, __VA_ARGS__), FALSE)
