- id: cagecheck
  name: CageCheck
  description: Stops staged Python or shell that has a new finding and is not approved.
  entry: cagecheck gate --staged
  language: system
  pass_filenames: false
  always_run: true
