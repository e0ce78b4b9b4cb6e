website:
  sidebar:
    contents:
      - text: "Start here"
        href: index.ipynb
      - section: "The main path"
        contents:
          - models/00_masked.ipynb
          - fca/00_concepts.ipynb
          - readers/00_questions.ipynb
          - readers/06_gibbs.ipynb
          - theory/03_lemma1.ipynb
          - theory/06_lemma2.ipynb
          - scoring/00_contrast.ipynb
          - readers/08a_asking.ipynb
          - groups/01_choosing.ipynb
          - readers/12_kinds.ipynb
          - scoring/04_labels.ipynb
          - paper/12_emergence.ipynb
          - montague/03_modifier_tests.ipynb
          - paper/13_conclusion.ipynb
      - section: "Tutorials"
        contents:
          - tutorials/01_taxonomy.ipynb
          - tutorials/07_sweep.ipynb
          - tutorials/05_embeddings.ipynb
          - tutorials/02_discover.ipynb
          - tutorials/03_compare.ipynb
          - tutorials/04_ten_labels.ipynb
          - tutorials/06_beyond_one_table.ipynb
      - section: "Measurements"
        contents:
          - paper/07_asking.ipynb
          - paper/07c_texts.ipynb
          - paper/07b_early.ipynb
          - paper/08_reliability.ipynb
          - paper/10_groups.ipynb
          - paper/11_correcting.ipynb
          - paper/04_defaults.ipynb
          - paper/14_knockouts.ipynb
          - paper/01_tables.ipynb
          - paper/02_figures.ipynb
          - paper/03_modifiers.ipynb
          - paper/09_asking_speed.ipynb
          - paper/09a_asking_costs.ipynb
          - paper/09b_editing_speed.ipynb
          - paper/06_model_speed.ipynb
          - paper/05_fca_speed.ipynb
      - section: "Reference"
        contents:
          - reference/api.ipynb
          - cli/01_main.ipynb
          - reference/map.ipynb
          - reference/contributing.ipynb
      - section: "Appendix"
        contents:
          - section: "Lattices"
            contents:
              - fca/01_context.ipynb
              - fca/07_lattice.ipynb
              - fca/04_bits.ipynb
              - fca/05_enumeration.ipynb
              - fca/06_kernels.ipynb
              - fca/08_reshaping.ipynb
              - fca/09_selection.ipynb
              - fca/10_implications.ipynb
              - fca/11_basis_kernel.ipynb
              - fca/12_triadic.ipynb
              - fca/13_relational.ipynb
              - fca/14_export.ipynb
              - fca/15_exploration.ipynb
          - section: "Readers"
            contents:
              - readers/01_reading.ipynb
              - readers/02_patterns.ipynb
              - readers/04_tensor.ipynb
              - readers/05_slots.ipynb
              - readers/07_vocabulary.ipynb
              - readers/08_statements.ipynb
              - readers/08b_judges.ipynb
              - readers/08c_domains.ipynb
              - readers/09a_heads.ipynb
              - readers/09b_early.ipynb
              - readers/09_truth.ipynb
              - readers/10_counterexamples.ipynb
              - readers/11_half_spaces.ipynb
              - readers/12b_members.ipynb
          - section: "Scoring"
            contents:
              - scoring/01_binarising.ipynb
              - scoring/02_calibration.ipynb
              - scoring/03_confidence.ipynb
              - scoring/05_verdict.ipynb
          - section: "Runs"
            contents:
              - runs/02_label_tables.ipynb
              - runs/03_stages.ipynb
              - runs/03a_work.ipynb
              - runs/04_run.ipynb
              - runs/04a_cells.ipynb
              - runs/05_probe.ipynb
              - runs/06_ask.ipynb
              - runs/06a_half_spaces.ipynb
              - runs/07_revising.ipynb
              - runs/07a_taxonomies.ipynb
              - runs/08_storage.ipynb
              - runs/09_legacy.ipynb
              - runs/09a_legacy_groups.ipynb
              - runs/10_loading.ipynb
          - section: "Taxonomies"
            contents:
              - groups/02_tree.ipynb
              - groups/03_placing.ipynb
              - groups/04_drafting.ipynb
              - groups/05_editing.ipynb
              - groups/06_taxonomy.ipynb
              - groups/07_sheets.ipynb
              - groups/08_ontologies.ipynb
          - section: "Evaluation"
            contents:
              - evaluation/01_datasets.ipynb
              - evaluation/01a_described.ipynb
              - evaluation/02_regions.ipynb
              - evaluation/03_metrics.ipynb
              - evaluation/05_evaluate.ipynb
              - evaluation/06_compare.ipynb
              - evaluation/07_sweeps.ipynb
          - section: "The theory"
            contents:
              - theory/01_world.ipynb
              - theory/02_counting.ipynb
              - theory/04_training.ipynb
              - theory/05_information.ipynb
          - section: "The Montague tests"
            contents:
              - montague/01_denotations.ipynb
              - montague/02_lexicon.ipynb
              - montague/03a_verdicts.ipynb
              - montague/04_suite.ipynb
              - montague/05_mean_pooling.ipynb
              - montague/06_link.ipynb
          - section: "Models"
            contents:
              - models/00a_cards.ipynb
              - models/01_loading.ipynb
              - models/02_pieces.ipynb
              - models/02a_eight_bit.ipynb
              - models/02b_workers.ipynb
              - models/03_shortcuts.ipynb
              - models/03a_prefixes.ipynb
              - models/03b_lens.ipynb
              - models/04_running.ipynb
              - models/05_cache.ipynb
              - models/06_cluster.ipynb
              - models/07_engine.ipynb
              - models/08_encoders.ipynb
              - models/10_endpoint.ipynb
              - models/11_encoder_names.ipynb
              - models/12_vectors.ipynb
              - models/13_answers.ipynb
              - models/14_served.ipynb
              - models/15_sizing.ipynb
              - models/16_states.ipynb
              - models/17_access.ipynb
          - section: "Views"
            contents:
              - views/00_pages.ipynb
              - views/01_layout.ipynb
              - views/02_figures.ipynb
              - views/02a_boxes.ipynb
              - views/03_diagram.ipynb
              - views/04_heatmap.ipynb
              - views/05_explorer.ipynb
              - views/06_widget.ipynb
              - views/07_report.ipynb
              - views/08_outputs.ipynb
              - views/09_modifiers.ipynb
              - views/10_half_planes.ipynb
              - views/11_sweeps.ipynb
          - section: "Files"
            contents:
              - files/01_errors.ipynb
              - files/02_writing.ipynb
              - files/03_reading.ipynb
              - files/03a_workbooks.ipynb
              - files/03b_lists.ipynb
              - files/03c_catalogues.ipynb
              - files/04_downloads.ipynb
              - files/05_folders.ipynb
              - files/06_matching.ipynb
              - fca/02_layouts.ipynb
              - fca/02a_margins.ipynb
              - fca/03_formats.ipynb
              - fca/03a_other_tools.ipynb
          - section: "The commands"
            contents:
              - cli/02_shared.ipynb
              - cli/03_probe.ipynb
              - cli/04_ask.ipynb
              - cli/05_revise.ipynb
              - cli/06_discover.ipynb
              - cli/07_lattice.ipynb
              - cli/08_compare.ipynb
              - cli/09_modifiers.ipynb
              - cli/10_explore.ipynb
              - cli/11_sweep.ipynb
              - cli/12_cache.ipynb
