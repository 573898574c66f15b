/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies of large networks as ONNX Runtime has optimised them for this
 * processor, in the user's cache folder. One loads many times as fast as its
 * original. Any of them may be missing or deleted at any time. */
#pragma once

#include "base/file-stamp.h"

/* Where the copy of the file with @stamp is or would be, for the release
 * @runtime of ONNX Runtime and the name of a @form, such as a quantised one.
 * NULL if the file is too small to gain from a copy. */
gchar *sid_graph_cache_path (
    const SidFileStamp *stamp, const gchar *runtime, const gchar *form);

/* Creates an empty file for the copy to be written to, or returns NULL. */
gchar *sid_graph_cache_begin (const gchar *path);

/* Moves the file @written to @path if it @is_whole, and else removes it. Only
 * the newest few copies are kept. */
void sid_graph_cache_end (
    const gchar *path, const gchar *written, gboolean is_whole);
