project:
  type: website

format:
  html:
    theme: default
    mainfont: "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
    css: styles.css
    toc: true
    code-overflow: wrap
    tbl-colwidths: false
    grid:
      sidebar-width: 270px
      body-width: 1080px
      margin-width: 190px
    html-math-method: mathml

website:
  search: true
  page-navigation: true
  navbar:
    background: primary
  sidebar:
    style: floating
    collapse-level: 1

metadata-files: [nbdev.yml, sidebar.yml]
