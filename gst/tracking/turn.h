/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One record of a stream of turns. Times are nanoseconds. */
#pragma once

#include "decisions/decision.h"

typedef enum
{
  /* Who seems to be speaking now, without look-ahead. It may be wrong. */
  SID_TURN_EARLY,
  /* The turn so far. Its speaker and its start will not change. */
  SID_TURN_OPEN,
  SID_TURN_FINAL,
} SidTurnStage;

typedef struct
{
  SidTurnStage stage;
  SidStatus status;
  guint guest; /* the guest's number, whether or not it is shown; or 0 */
  guint64 start, end;
  gfloat confidence;
  gfloat azimuth; /* degrees; NAN if not known */
  const gchar *speaker; /* a name, "unknown" or "guest-N" */
} SidTurn;
