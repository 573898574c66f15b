/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Mends what agglomeration got wrong while its clusters were small, by
 * expectation-maximisation. Each item is shared among the larger clusters by
 * its likeness to the rest of each. A cluster that only doubles another loses
 * its items to that one, and is dropped. */
#pragma once

#include "tracking/agglomeration.h"

/* Changes the @firsts that sid_agglomerate() gave for @problem. Items with a
 * label stay together with their clusters. */
void sid_refine (const SidAgglomeration *problem, guint *firsts);
