/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shapes, the choice of channels, and azimuths. */
#include "array/azimuth.h"
#include "array/microphones.h"
#include "base/text-file.h"
#include "support/check.h"

#include <glib/gstdio.h>

static void
assert_message (const GError *error, const gchar *part)
{
  g_assert_nonnull (error);
  if (!strstr (error->message, part))
    g_error ("\"%s\" does not say \"%s\"", error->message, part);
}

static SidShape
shape_of (const gchar *text)
{
  SidShape shape;

  g_assert_true (sid_shape_parse (&shape, text, NULL));
  return shape;
}

static void
test_regular (void)
{
  const SidShape circle = shape_of ("Circle:8:0.1"), line = shape_of ("mark3");

  g_assert_cmpuint (circle.count, ==, 8);
  assert_near (circle.points[0].x, 0.1, 1e-12);
  assert_near (circle.points[2].y, 0.1, 1e-12);
  g_assert_cmpuint (line.count, ==, 64);
  assert_near (line.points[63].x - line.points[0].x, 1.26, 1e-12);
  assert_near (shape_of ("line:2:0.2").points[1].x, 0.1, 1e-12);
  assert_near (shape_of ("uma-8").points[1].y, 0.043, 1e-12);
}

static void
test_bad_names (void)
{
  static const gchar *const cases[][2] = { { "circle:8", "COUNT:RADIUS" },
    { "circle:0:0.1", "1 to 128" }, { "line:129:0.01", "1 to 128" },
    { "line:4:-1", "COUNT:SPACING" }, { "line:4:nan", "COUNT:SPACING" },
    { "circle:8:100", "in metres" }, { "respeaker", "respeaker-usb" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    SidShape shape;

    g_assert_false (sid_shape_parse (&shape, cases[i][0], &error));
    assert_message (error, cases[i][1]);
  }
}

static gboolean
parse_file (SidShape *shape, const gchar *text, GError **error)
{
  g_autofree gchar *path = NULL;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_assert_true (g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));

  const gboolean parsed = sid_shape_parse (shape, path, error);

  g_unlink (path);
  return parsed;
}

static void
test_files (void)
{
  static const gchar *const texts[] = { "0.05 0 0\n-0.05 0 0.5",
    "\xef\xbb\xbfX,Y,Z\r\n0.05, 0, 0\r\n\r\n,,\r\n-0.05,0,0.5\r\n",
    "Our 2 microphones\nx;y;z\n0,05;0;0\n-0,05;0;0,5\n",
    "# left first\n\"5e-2\"\t0\t0  # left\n-.05\t0\t+0.5\n" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    SidShape shape;

    g_assert_true (parse_file (&shape, texts[i], NULL));
    g_assert_cmpuint (shape.count, ==, 2);
    assert_near (shape.points[0].x, 0.05, 1e-12);
    assert_near (shape.points[1].z, 0.5, 1e-12);
  }
}

static void
test_bad_files (void)
{
  static const gchar *const cases[][2] = { { "", "no row" },
    { "0 0 0\n1 0\n", "line 2" }, { "0 0 0\n\n1 0 0 0\n", "line 3" },
    { "0 0 O\n1 0 0\n2 0 0\n", "line 1" }, { "0 0 0\nend\n", "line 2" },
    { "0.1m 0m 0m\n1 0 0\n2 0 0\n", "line 1" },
    { "0 0 0\n0 0 0\n", "one place" }, { "0 0 0\n50 0 0\n", "in metres" } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    SidShape shape;

    g_assert_false (parse_file (&shape, cases[i][0], &error));
    assert_message (error, cases[i][1]);
  }
}

static void
test_selection (void)
{
  static const struct
  {
    guint n_channels, most;
    const gchar *list, *array, *expected, *complaint;
  } cases[] = {
    { 3, 9, NULL, NULL, "0 1 2 " },
    { 8, 9, "6, 0-2", NULL, "6 0 1 2 " },
    { 64, 4, "", NULL, "0 21 42 63 " },
    { 8, 1, "2-5", NULL, "2 " },
    { 6, 9, NULL, "respeaker-usb", "1 2 3 4 " },
    { 6, 9, "2-5", "circle:4:0.03", "2 3 4 5 " },
    { 1, 9, NULL, "respeaker-usb", "0 " },
    { 8, 9, "0,8", .complaint = "no channel 8" },
    { 8, 9, "0,", .complaint = "such as" },
    { 8, 9, "3-1", .complaint = "such as" },
    { 8, 9, "-1", .complaint = "such as" },
    { 8, 9, "0-3,2", .complaint = "2 twice" },
    { 129, 9, .complaint = "limit is 128" },
    { 4, 9, NULL, "respeaker-usb", .complaint = "only 4" },
    { 6, 9, "0,1", "respeaker-usb", .complaint = "Channel 0 is not" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const SidShape shape = shape_of (cases[i].array ? cases[i].array : "mark3");
    g_autoptr (GString) chosen = g_string_new (NULL);
    g_autoptr (GError) error = NULL;
    SidMicrophones microphones;

    sid_microphones_select (&microphones, cases[i].n_channels, cases[i].list,
        cases[i].array ? &shape : NULL, &error);
    if (cases[i].complaint) {
      assert_message (error, cases[i].complaint);
      continue;
    }
    g_assert_no_error (error);
    sid_microphones_thin (&microphones, cases[i].most);
    for (guint k = 0; k < microphones.count; k++) {
      g_string_append_printf (chosen, "%u ", microphones.channels[k]);
      if (microphones.has_shape)
        assert_near (microphones.points[k].x, shape.points[k].x, 0);
    }
    g_assert_cmpstr (chosen->str, ==, cases[i].expected);
  }
}

static gdouble
azimuth_error (
    const SidShape *shape, gdouble azimuth, gdouble elevation, gdouble fault)
{
  const gdouble a = azimuth * G_PI / 180, e = elevation * G_PI / 180;
  gfloat delays[SID_MAX_CHANNELS] = { 0 };

  for (guint i = 0; i < shape->count; i++) {
    const SidPoint *p = &shape->points[i];

    delays[i] = (i == 1 ? fault : 0) -
        ((p->x * cos (a) + p->y * sin (a)) * cos (e) + p->z * sin (e)) /
            SID_SOUND_SPEED;
  }

  const gfloat found = sid_azimuth (shape->points, delays, shape->count);

  g_assert_true (found >= 0 && found < 360);
  return remainder (found - azimuth, 360);
}

static void
test_azimuth (void)
{
  const SidShape circle = shape_of ("circle:8:0.1"), line = shape_of ("kinect");
  const SidShape square = shape_of ("respeaker-4");
  const SidShape solid = { 4, 0, { { 0.1 }, { 0, 0.1 }, { 0.03, 0, 0.1 } } };
  const SidShape along_y = { 2, 0, { { 0, 0.1 } } };
  const SidShape upright = { 2, 0, { { 0, 0, 0.1 } } };

  for (gint azimuth = 0; azimuth < 360; azimuth += 15) {
    assert_near (azimuth_error (&circle, azimuth, 40, 0), 0, 0.01);
    assert_near (azimuth_error (&solid, azimuth, 40, 0), 0, 0.01);
    assert_near (azimuth_error (&circle, azimuth, 10, 0.0003), 0, 1);
    assert_near (azimuth_error (&square, azimuth, 10, 0.005), 0, 1);
    if (azimuth <= 180) {
      assert_near (azimuth_error (&line, azimuth, 0, 0), 0, 0.2);
      assert_near (azimuth_error (&along_y, azimuth - 90, 0, 0), 0, 0.2);
    }
  }
  g_assert_true (isnan (sid_azimuth (upright.points, (gfloat[]){ 0, 0 }, 2)));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/shape/regular", test_regular);
  g_test_add_func ("/shape/bad-names", test_bad_names);
  g_test_add_func ("/shape/files", test_files);
  g_test_add_func ("/shape/bad-files", test_bad_files);
  g_test_add_func ("/shape/selection", test_selection);
  g_test_add_func ("/shape/azimuth", test_azimuth);
  return g_test_run ();
}
