/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds an ONNX model, node by node, that has the input, the output and the
 * metadata of another. Tensors go by their names, which last as long as the
 * writer. */
#pragma once

#include "network/graph-reader.h"

/* Two arguments: some integers, and their number. */
#define SID_INTS(...) \
  (const gint64[]){ __VA_ARGS__ }, \
      sizeof ((const gint64[]){ __VA_ARGS__ }) / sizeof (gint64)

/* Begins the names of the operators that ONNX Runtime adds to the standard. */
#define SID_CONTRIB "com.microsoft."

typedef struct _SidGraphWriter SidGraphWriter;

/* @original outlives the writer. */
SidGraphWriter *sid_graph_writer_new (const SidOnnx__Model *original);
void sid_graph_writer_free (SidGraphWriter *graph);

const gchar *sid_graph_input (const SidGraphWriter *graph);

/* Each copies the values. A scalar has the @rank 0. */
const gchar *sid_graph_constant (SidGraphWriter *graph, SidElementType type,
    gconstpointer values, const gint64 *shape, gsize rank);
const gchar *sid_graph_floats (SidGraphWriter *graph, const gfloat *values,
    const gint64 *shape, gsize rank);
const gchar *sid_graph_ints (
    SidGraphWriter *graph, const gint64 *values, gsize n);

/* Adds a node with the given inputs, and returns its output. An optional input
 * that is left out is "". */
#define SID_NODE(graph, op, ...) \
  sid_graph_add (graph, op, (const gchar *[]){ __VA_ARGS__, NULL })
const gchar *sid_graph_add (
    SidGraphWriter *graph, const gchar *op, const gchar *const *inputs);

/* Each gives the last node an attribute. */
void sid_graph_set_int (SidGraphWriter *graph, const gchar *name, gint64 value);
void sid_graph_set_ints (
    SidGraphWriter *graph, const gchar *name, const gint64 *values, gsize n);
void sid_graph_set_string (
    SidGraphWriter *graph, const gchar *name, const gchar *value);

const gchar *sid_graph_transpose (
    SidGraphWriter *graph, const gchar *input, const gint64 *order, gsize rank);

/* In @shape, 0 keeps the size of an axis, and -1 stands for what is left. */
const gchar *sid_graph_reshape (
    SidGraphWriter *graph, const gchar *input, const gint64 *shape, gsize rank);

/* The file of the model, whose output is that of the last node. It has one
 * more key of metadata than the original. */
GBytes *sid_graph_writer_finish (
    SidGraphWriter *graph, const gchar *key, const gchar *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidGraphWriter, sid_graph_writer_free)
