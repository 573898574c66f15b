/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes the weights out of an ONNX file whose architecture the caller knows.
 * Weights that are not as expected read as zeros, so that the caller need only
 * ask at the end whether all was well. */
#pragma once

#include "network/onnx-format.pb-c.h"

#include <glib.h>

/* ONNX's numbers for the types of elements. */
typedef enum
{
  SID_ELEMENT_FLOAT = 1,
  SID_ELEMENT_UINT8 = 2,
  SID_ELEMENT_INT8 = 3,
  SID_ELEMENT_INT32 = 6,
  SID_ELEMENT_INT64 = 7,
} SidElementType;

typedef struct _SidGraphReader SidGraphReader;

/* NULL unless the file is a model with one input and one output. */
SidGraphReader *sid_graph_reader_open (const gchar *path);
void sid_graph_reader_free (SidGraphReader *reader);

const SidOnnx__Model *sid_graph_reader_model (const SidGraphReader *reader);

/* How many nodes with this operator have not been taken. */
guint sid_graph_reader_count (const SidGraphReader *reader, const gchar *op);

/* Goes to the first node with this operator that has not been taken. */
void sid_graph_reader_take (SidGraphReader *reader, const gchar *op);

/* The @n floats of an input of that node; zeros if it is an optional one that
 * the node leaves out. They last as long as the reader. */
const gfloat *sid_graph_reader_input (
    SidGraphReader *reader, guint index, gsize n);

/* The same for the first constant of @n floats, whichever node uses it. */
const gfloat *sid_graph_reader_find (SidGraphReader *reader, gsize n);

gboolean sid_graph_reader_found_all (const SidGraphReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidGraphReader, sid_graph_reader_free)
