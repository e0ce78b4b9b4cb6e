website:
  sidebar:
    contents:
      - text: "Start here"
        href: index.ipynb
      - reference/map.ipynb
      - section: "The main path: the papers"
        contents:
          - models/01_masked.ipynb
          - fca/01_concepts.ipynb
          - readers/01_questions.ipynb
          - scoring/02_binarising.ipynb
          - paper/01_tables.ipynb
          - readers/07_gibbs.ipynb
          - runs/09_latent.ipynb
          - theory/02_lemma1.ipynb
          - theory/05_lemma2.ipynb
          - montague/02_modifier_tests.ipynb
          - paper/02_modifiers.ipynb
      - section: "The main path: past them"
        contents:
          - scoring/01_contrast.ipynb
          - readers/08_asking.ipynb
          - groups/01_choosing.ipynb
          - sorting/02_kinds.ipynb
          - sorting/06_student.ipynb
          - sorting/09_clusters.ipynb
          - scoring/05_labels.ipynb
          - paper/03_emergence.ipynb
          - paper/04_conclusion.ipynb
      - section: "Tutorials"
        contents:
          - tutorials/01_taxonomy.ipynb
          - tutorials/07_sweep.ipynb
          - tutorials/05_embeddings.ipynb
          - tutorials/08_agreement.ipynb
          - tutorials/02_discover.ipynb
          - tutorials/03_compare.ipynb
          - tutorials/04_ten_labels.ipynb
          - tutorials/06_beyond_one_table.ipynb
      - section: "Measurements"
        contents:
          - paper/05_probing.ipynb
          - paper/06_asking.ipynb
          - paper/07_early.ipynb
          - paper/08_reliability.ipynb
          - paper/09_groups.ipynb
          - paper/14_sorting.ipynb
          - paper/15_drafting.ipynb
          - paper/10_correcting.ipynb
          - paper/11_knockouts.ipynb
          - paper/12_probing_speed.ipynb
          - paper/13_asking_speed.ipynb
          - paper/16_peers.ipynb
      - section: "Reference"
        contents:
          - reference/api.ipynb
          - cli/01_main.ipynb
          - reference/contributing.ipynb
      - section: "Appendix"
        contents:
          - section: "Lattices"
            contents:
              - fca/02_context.ipynb
              - fca/03_bits.ipynb
              - fca/04_enumeration.ipynb
              - fca/05_kernels.ipynb
              - fca/06_lattice.ipynb
              - fca/07_selection.ipynb
              - fca/08_implications.ipynb
              - fca/09_reshaping.ipynb
              - fca/10_beyond.ipynb
          - section: "Readers"
            contents:
              - readers/02_reading.ipynb
              - readers/03_patterns.ipynb
              - readers/04_tensor.ipynb
              - readers/05_slots.ipynb
              - readers/06_vocabulary.ipynb
              - readers/09_judges.ipynb
              - readers/10_domains.ipynb
              - readers/11_truth.ipynb
              - readers/12_half_spaces.ipynb
          - section: "Scoring"
            contents:
              - scoring/03_calibration.ipynb
              - scoring/04_confidence.ipynb
          - section: "Sorting"
            contents:
              - sorting/01_nouns.ipynb
              - sorting/03_sorted.ipynb
              - sorting/04_categories.ipynb
              - sorting/05_choices.ipynb
              - sorting/07_placed.ipynb
              - sorting/08_placing.ipynb
              - sorting/10_naming.ipynb
              - sorting/11_drafts.ipynb
              - sorting/12_themes.ipynb
          - section: "Runs"
            contents:
              - runs/01_tables.ipynb
              - runs/02_run.ipynb
              - runs/03_cells.ipynb
              - runs/04_probe.ipynb
              - runs/05_ask.ipynb
              - runs/06_revising.ipynb
              - runs/07_storage.ipynb
              - runs/08_loading.ipynb
              - runs/10_sorting.ipynb
              - runs/old/01_converting.ipynb
              - runs/old/02_scores.ipynb
              - runs/old/03_groups.ipynb
          - section: "Taxonomies"
            contents:
              - groups/02_tree.ipynb
              - groups/03_drafting.ipynb
              - groups/04_editing.ipynb
              - groups/08_once.ipynb
              - groups/05_taxonomy.ipynb
              - groups/06_sheets.ipynb
              - groups/07_ontologies.ipynb
          - section: "Evaluation"
            contents:
              - evaluation/01_datasets.ipynb
              - evaluation/05_slot_tables.ipynb
              - evaluation/02_metrics.ipynb
              - evaluation/03_compare.ipynb
              - evaluation/04_sweeps.ipynb
          - section: "The theory"
            contents:
              - theory/01_world.ipynb
              - theory/03_training.ipynb
              - theory/04_information.ipynb
          - section: "The Montague tests"
            contents:
              - montague/01_lexicon.ipynb
              - montague/06_reading.ipynb
              - montague/03_suite.ipynb
              - montague/07_verdicts.ipynb
              - montague/04_mean_pooling.ipynb
              - montague/05_link.ipynb
          - section: "Models"
            contents:
              - models/02_cards.ipynb
              - models/03_loading.ipynb
              - models/04_pieces.ipynb
              - models/05_eight_bit.ipynb
              - models/16_stored.ipynb
              - models/06_shortcuts.ipynb
              - models/07_prefixes.ipynb
              - models/08_running.ipynb
              - models/09_cache.ipynb
              - models/10_engine.ipynb
              - models/11_encoders.ipynb
              - models/12_served.ipynb
              - models/13_states.ipynb
              - models/14_vectors.ipynb
              - models/15_access.ipynb
          - section: "Views"
            contents:
              - views/01_boxes.ipynb
              - views/02_diagram.ipynb
              - views/03_plots.ipynb
              - views/04_explorer.ipynb
              - views/05_report.ipynb
              - views/06_widget.ipynb
              - views/07_outputs.ipynb
              - views/08_modifiers.ipynb
              - views/09_sweeps.ipynb
          - section: "Files"
            contents:
              - files/01_errors.ipynb
              - files/02_writing.ipynb
              - files/03_reading.ipynb
              - files/04_names.ipynb
              - files/05_rows.ipynb
              - files/07_texts.ipynb
              - files/08_later.ipynb
              - files/06_downloads.ipynb
              - fca/11_layouts.ipynb
              - fca/12_formats.ipynb
          - section: "The commands"
            contents:
              - cli/02_shared.ipynb
              - cli/03_ask.ipynb
              - cli/04_probe.ipynb
              - cli/05_others.ipynb
