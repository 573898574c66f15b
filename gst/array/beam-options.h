/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings of a beam. */
#pragma once

#include "base/options.h"

#define SID_MAX_PEAKS 8

typedef enum
{
  SID_BEAM_DELAY_AND_SUM,
  SID_BEAM_AUTO,
} SidBeamKind;

typedef enum
{
  SID_ESTIMATE_SEGMENT,
  SID_ESTIMATE_SLIDING,
} SidEstimate;

typedef enum
{
  SID_WEIGHTS_UPC,
  SID_WEIGHTS_EQUAL,
  SID_WEIGHTS_ADAPTIVE,
} SidWeights;

typedef struct
{
  SidBeamKind kind;
  SidEstimate estimate;
  SidWeights weights;
  guint max_channels;
  gdouble window_ms, hop_ms, max_delay_ms, look_ahead_ms;
  guint n_peaks;
  gboolean direction, batch;

  /* Not in the table. An index into the microphones; -1 leaves it to the
   * beam. */
  gint reference;
} SidBeamOptions;

extern const SidOption sid_beam_options[];

void sid_beam_options_init (SidBeamOptions *options);
