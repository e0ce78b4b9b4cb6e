website:
  sidebar:
    contents:
      - text: "Start here"
        href: index.ipynb
      - section: "Tutorials"
        contents:
          - tutorials/01_taxonomy.ipynb
          - tutorials/02_discover.ipynb
          - tutorials/03_compare.ipynb
          - tutorials/04_ten_labels.ipynb
          - tutorials/05_embeddings.ipynb
          - tutorials/06_beyond_one_table.ipynb
      - section: "The method"
        contents:
          - section: "Concepts and lattices"
            contents:
              - fca/01_context.ipynb
              - fca/02_layouts.ipynb
              - fca/03_formats.ipynb
              - fca/04_bits.ipynb
              - fca/05_enumeration.ipynb
              - fca/06_kernels.ipynb
              - fca/07_lattice.ipynb
              - fca/08_reshaping.ipynb
              - fca/09_selection.ipynb
              - fca/10_implications.ipynb
              - fca/11_basis_kernel.ipynb
              - fca/12_triadic.ipynb
              - fca/13_relational.ipynb
              - fca/14_export.ipynb
          - section: "Readers"
            contents:
              - readers/01_reading.ipynb
              - readers/02_patterns.ipynb
              - readers/03_fillings.ipynb
              - readers/04_tensor.ipynb
              - readers/05_slots.ipynb
              - readers/06_gibbs.ipynb
              - readers/07_vocabulary.ipynb
          - section: "Scoring"
            contents:
              - scoring/01_binarising.ipynb
              - scoring/02_calibration.ipynb
              - scoring/03_confidence.ipynb
              - scoring/04_labels.ipynb
              - scoring/05_verdict.ipynb
          - section: "Runs"
            contents:
              - runs/01_options.ipynb
              - runs/02_label_tables.ipynb
              - runs/03_stages.ipynb
              - runs/04_run.ipynb
              - runs/05_probe.ipynb
              - runs/08_storage.ipynb
              - runs/09_legacy.ipynb
              - runs/10_loading.ipynb
          - section: "Evaluation"
            contents:
              - evaluation/01_datasets.ipynb
              - evaluation/02_regions.ipynb
              - evaluation/03_metrics.ipynb
              - evaluation/04_lattices.ipynb
              - evaluation/05_evaluate.ipynb
              - evaluation/06_compare.ipynb
      - section: "The theory"
        contents:
          - theory/01_world.ipynb
          - theory/02_counting.ipynb
          - theory/03_lemma1.ipynb
          - theory/04_training.ipynb
          - theory/05_information.ipynb
          - theory/06_lemma2.ipynb
      - section: "The Montague tests"
        contents:
          - montague/01_denotations.ipynb
          - montague/02_lexicon.ipynb
          - montague/03_modifier_tests.ipynb
          - montague/04_suite.ipynb
          - montague/05_mean_pooling.ipynb
          - montague/06_link.ipynb
      - section: "Results"
        contents:
          - paper/01_tables.ipynb
          - paper/02_figures.ipynb
          - paper/03_modifiers.ipynb
          - paper/04_defaults.ipynb
          - paper/05_fca_speed.ipynb
          - paper/06_model_speed.ipynb
      - section: "Reference"
        contents:
          - reference/api.ipynb
          - reference/contributing.ipynb
          - reference/departures.ipynb
          - reference/map.ipynb
      - section: "Appendix"
        contents:
          - section: "The command line"
            contents:
              - cli/01_main.ipynb
              - cli/02_shared.ipynb
              - cli/03_probe.ipynb
              - cli/06_discover.ipynb
              - cli/07_lattice.ipynb
              - cli/08_compare.ipynb
              - cli/09_modifiers.ipynb
          - section: "Models"
            contents:
              - models/01_loading.ipynb
              - models/02_pieces.ipynb
              - models/03_shortcuts.ipynb
              - models/04_running.ipynb
              - models/05_cache.ipynb
              - models/06_cluster.ipynb
              - models/07_engine.ipynb
              - models/08_encoders.ipynb
              - models/09_word_vectors.ipynb
              - models/10_endpoint.ipynb
              - models/11_encoder_names.ipynb
              - models/12_vectors.ipynb
          - section: "Views"
            contents:
              - views/00_pages.ipynb
              - views/01_layout.ipynb
              - views/02_figures.ipynb
              - views/03_diagram.ipynb
              - views/04_heatmap.ipynb
              - views/05_explorer.ipynb
              - views/06_widget.ipynb
              - views/07_report.ipynb
              - views/08_outputs.ipynb
              - views/09_modifiers.ipynb
          - section: "Files"
            contents:
              - files/01_errors.ipynb
              - files/02_writing.ipynb
              - files/03_reading.ipynb
              - files/04_downloads.ipynb
              - files/05_folders.ipynb
              - files/06_matching.ipynb
