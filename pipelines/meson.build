subdir('command')
if get_option('examples')
  subdir('examples')
endif
