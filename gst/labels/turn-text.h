/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns as text. A name stays plain text in every format. */
#pragma once

#include "tracking/turn.h"

typedef enum
{
  SID_TEXT_PLAIN,
  SID_TEXT_RTTM,
  SID_TEXT_JSONL,
  SID_TEXT_VTT,
  SID_TEXT_SRT,
  SID_TEXT_NAME,
  SID_TEXT_OVERLAY,
} SidTextFormat;

typedef struct
{
  SidTextFormat format;
} SidTextOptions;

extern const SidOption sid_text_options[];

/* What a file of @format starts with; may be "". */
const gchar *sid_text_header (SidTextFormat format);

/* @number counts the turns from 1. @recording may be NULL. */
gchar *sid_turn_to_text (const SidTurn *turn, SidTextFormat format,
    const gchar *recording, guint64 number);
