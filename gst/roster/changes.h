/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes to a roster's file. Each is one transaction: it locks out other
 * writers, reads the file, trains and replaces it. If it fails, the file is as
 * it was. */
#pragma once

#include "roster/roster.h"
#include "roster/speech.h"

#define SID_LEAST_SPEECH 3.0 /* seconds, for a newcomer */
#define SID_ADVISED_SPEECH 15.0

/* Adds people, or more speech to people. @speech holds SidSpeech, a person at
 * most once, made with the features and microphones of @recipe. The rest of
 * @recipe only matters if there is no roster yet. @warnings gets texts to free
 * with g_free(). Returns the roster as written. */
SidRoster *sid_roster_enroll (const gchar *path, const SidRecipe *recipe,
    const GPtrArray *speech, guint jobs, GPtrArray *warnings, GError **error);

gboolean sid_roster_remove (
    const gchar *path, const gchar *const *names, guint jobs, GError **error);
gboolean sid_roster_rename (const gchar *path, const gchar *old_name,
    const gchar *new_name, GError **error);
gboolean sid_roster_set_calibration (
    const gchar *path, const SidCalibration *calibration, GError **error);
