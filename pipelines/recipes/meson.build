# Built into the engines, so that the plugin needs no other file.
shipped_data = gnome.compile_resources('shipped-data', 'shipped.gresource.xml',
  c_name: 'sid_shipped', extra_args: '--manual-register')
