# Each command writes its own manual page and bash completion, from the table that its parser reads.
manuals = []
foreach name, command : commands
  foreach form, place : {
    'man': ['.1', get_option('mandir') / 'man1'],
    'bash': ['.bash', get_option('datadir') / 'bash-completion/completions'],
  }
    manuals += custom_target(
      output: name + place[0],
      command: [command[0], '--help=' + form],
      capture: true,
      install: true,
      install_dir: place[1],
      install_tag: command[1],
    )
  endforeach
endforeach
