/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plugin that offers two microphones, which can be listed but not opened. */
#include <gst/gst.h>

typedef GstDevice MockDevice;
typedef GstDeviceClass MockDeviceClass;
typedef GstDeviceProvider MockProvider;
typedef GstDeviceProviderClass MockProviderClass;

static GType mock_device_get_type (void);
static GType mock_provider_get_type (void);

G_DEFINE_TYPE (MockDevice, mock_device, GST_TYPE_DEVICE)
G_DEFINE_TYPE (MockProvider, mock_provider, GST_TYPE_DEVICE_PROVIDER)

static void
mock_device_class_init (MockDeviceClass *klass)
{
}

static void
mock_device_init (MockDevice *self)
{
}

static GstDevice *
mock_device_new (const gchar *name, const gchar *formats)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (formats);

  return g_object_new (mock_device_get_type (), "display-name", name,
      "device-class", "Audio/Source", "caps", caps, NULL);
}

static GList *
mock_provider_probe (GstDeviceProvider *provider)
{
  GList *devices = g_list_append (
      NULL, mock_device_new ("Headset", "audio/x-raw, channels=1"));

  return g_list_append (devices,
      mock_device_new ("Table array",
          "audio/x-raw, channels=[3, 8]; audio/x-raw, channels=2"));
}

static void
mock_provider_class_init (MockProviderClass *klass)
{
  klass->probe = mock_provider_probe;
  gst_device_provider_class_set_static_metadata (
      klass, "Mock microphones", "Audio/Source", "For tests", PACKAGE);
}

static void
mock_provider_init (MockProvider *self)
{
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_device_provider_register (
      plugin, "mockmicrophones", GST_RANK_PRIMARY, mock_provider_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, mockmicrophones,
    "Microphones for tests", plugin_init, VERSION, "LGPL", PACKAGE,
    "Unknown package origin")
