/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The subcommands. Each gets the arguments from its own name on, and returns
 * the exit status. */
#pragma once

#include <glib.h>

enum
{
  EXIT_OK,
  EXIT_FAILED, /* a file or the roster could not be used */
  EXIT_USAGE, /* the arguments are wrong; nothing was done */
};

int command_enroll (int argc, char **argv);
int command_identify (int argc, char **argv);
int command_track (int argc, char **argv);
int command_evaluate (int argc, char **argv);
int command_calibrate (int argc, char **argv);
int command_list (int argc, char **argv);
int command_remove (int argc, char **argv);
int command_rename (int argc, char **argv);
int command_microphones (int argc, char **argv);
int command_recipes (int argc, char **argv);
int command_train_background (int argc, char **argv);
