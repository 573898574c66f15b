executable('appsrc', 'appsrc.c',
  dependencies: [api_dep, dependency('gstreamer-app-1.0', version: gst_version)])
executable('microphone', 'microphone.c', dependencies: api_dep)
