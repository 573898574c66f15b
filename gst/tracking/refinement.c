/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/refinement.h"
#include "base/algebra.h"
#include "base/memory.h"

#include <math.h>

/* A cluster with fewer seconds is no component of the mixture. */
#define LEAST_SECONDS 2.5f
/* A component's prior goes with this power of its seconds. Above 1, the larger
 * of two for one voice wins. */
#define PRIOR_POWER 2
/* One item is weak evidence of a newcomer, and needs so many nats more. */
#define NEWCOMER_DOUBT 3
/* A smaller share is none, which saves most of the sums. */
#define LEAST_SHARE 0.01f
/* Of what is left of a component without an item, in seconds and as a share of
 * its energy. */
#define LEAST_REST 0.05f
#define LEAST_REST_ENERGY 1e-4f

typedef struct
{
  guint first; /* item of the cluster that it began as */
  gfloat *shares; /* of each item; padded to SID_LANES */
  gfloat *products; /* of each item with the sum by those shares; likewise */
  gfloat energy; /* of that sum */
  SidSupport support;
  gfloat log_prior;
  gboolean has_label;
} Component;

static gboolean
has_label (const SidAgglomeration *problem, guint item)
{
  return problem->labels && problem->labels[item] != SID_NOBODY;
}

static void
component_clear (gpointer data)
{
  sid_floats_free (((Component *) data)->shares);
  sid_floats_free (((Component *) data)->products);
}

static GArray *
find_components (const SidAgglomeration *problem, const guint *firsts)
{
  const guint n = problem->n_items;
  GArray *components = g_array_new (FALSE, FALSE, sizeof (Component));
  g_autofree gfloat *seconds = g_new0 (gfloat, n);

  g_array_set_clear_func (components, component_clear);
  for (guint i = 0; i < n; i++)
    seconds[firsts[i]] += problem->supports[i].seconds;
  for (guint first = 0; first < n; first++) {
    if (seconds[first] < LEAST_SECONDS)
      continue;

    Component component = { first, sid_floats_new (SID_PAD (n)),
      sid_floats_new (SID_PAD (n)) };

    for (guint i = first; i < n; i++) {
      component.shares[i] = firsts[i] == first;
      component.has_label |= firsts[i] == first && has_label (problem, i);
    }
    g_array_append_val (components, component);
  }
  return components;
}

static void
sum_items (const SidAgglomeration *problem, Component *self)
{
  const gsize n = problem->n_items;
  gfloat *restrict products = memset (self->products, 0, n * sizeof *products);

  self->support = (SidSupport){ 0 };
  for (gsize i = 0; i < n; i++) {
    const gfloat share = self->shares[i],
                 *row = problem->products + i * problem->stride;

    if (share == 0)
      continue;
    for (gsize j = 0; j < n; j++)
      products[j] += share * row[j];
    sid_support_add (&self->support,
        (SidSupport){ share * problem->supports[i].seconds,
            share * problem->supports[i].narrow_seconds });
  }
  self->energy = sid_vectors ()->dot (self->shares, products, SID_PAD (n));
}

/* The item's cosine with the component's other items, or -1 if it has none. */
static gfloat
cosine_with_rest (
    const SidAgglomeration *problem, const Component *self, gsize item)
{
  const gfloat share = self->shares[item],
               own = problem->products[item * (problem->stride + 1)];
  const gfloat product = self->products[item] - share * own,
               energy = self->energy - share * (self->products[item] + product);

  return self->support.seconds - share * problem->supports[item].seconds >
              LEAST_REST &&
          energy > LEAST_REST_ENERGY * self->energy
      ? product / sqrtf (energy * own)
      : -1;
}

/* Shares out the item, and returns the first of its likeliest component. It
 * returns SID_NOBODY, and gives no shares, if it is more likely a newcomer's.
 * @odds is scratch. */
static guint
share_item (const SidAgglomeration *problem, GArray *components, guint item,
    gfloat *odds)
{
  const SidSimilarity *constants = problem->similarity;
  Component *all = (Component *) components->data;
  guint best = 0;
  gfloat total;

  for (guint c = 0; c < SID_PAD (components->len); c++) {
    odds[c] = c < components->len ? all[c].log_prior +
            constants->slope * cosine_with_rest (problem, &all[c], item)
                                  : -1e30f;
    best = odds[c] > odds[best] ? c : best;
  }
  sid_softmax (&total, odds, SID_PAD (components->len));

  const gboolean fits =
      sid_similarity (constants, cosine_with_rest (problem, &all[best], item),
          all[best].support,
          problem->supports[item]) > constants->newcomer - NEWCOMER_DOUBT;

  for (guint c = 0; c < components->len; c++)
    all[c].shares[item] = fits && odds[c] >= LEAST_SHARE ? odds[c] : 0;
  return fits ? all[best].first : SID_NOBODY;
}

static void
update_components (const SidAgglomeration *problem, GArray *components)
{
  for (guint c = components->len; c-- > 0;) {
    Component *component = &g_array_index (components, Component, c);

    sum_items (problem, component);
    component->log_prior =
        PRIOR_POWER * logf (component->support.seconds + LEAST_REST);
    if (component->support.seconds < LEAST_SECONDS && !component->has_label &&
        components->len > 1)
      g_array_remove_index (components, c);
  }
}

void
sid_refine (const SidAgglomeration *problem, guint *firsts)
{
  const guint n = problem->n_items;

  if (problem->similarity->passes == 0 || n == 0)
    return;

  g_autoptr (GArray) components = find_components (problem, firsts);
  g_autoptr (SidFloats) odds = sid_floats_new (SID_PAD (components->len + 1));
  /* For each item, the first item that its cluster began with. */
  g_autofree guint *homes = g_memdup2 (firsts, n * sizeof *firsts);
  g_autofree guint *new_firsts = g_new (guint, n);

  for (guint pass = 0;
       pass < problem->similarity->passes && components->len > 0; pass++) {
    update_components (problem, components);
    for (guint i = 0; i < n; i++) {
      const guint home = has_label (problem, i)
          ? SID_NOBODY
          : share_item (problem, components, i, odds);

      homes[i] = home == SID_NOBODY ? firsts[i] : home;
    }
  }
  if (components->len < problem->min_speakers)
    return;
  for (guint i = n; i-- > 0;)
    new_firsts[homes[i]] = i;
  for (guint i = 0; i < n; i++)
    firsts[i] = new_firsts[homes[i]];
}
