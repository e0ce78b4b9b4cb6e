project:
  output-dir: _docs

website:
  title: "lattice_nb"
  site-url: "/"
  description: "See how a language model organises concepts, as a concept lattice"
  repo-branch: main
  repo-url: ""
