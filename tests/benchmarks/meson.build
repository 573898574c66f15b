executable('feed', 'feed.c', dependencies: element_dep)

foreach name, flags : instruction_sets
  executable('peak-' + name, 'peak.c',
    c_args: flags + ['-ffp-contract=fast'],
    dependencies: engine_dep)
endforeach
