# The course's settings. docs/grading-yml.md explains every key.
version: 1

# Hidden inputs derive from the seed, so keep it from students.
seed: 22471658605822395529082822919

# When Gradescope shows hidden checks: after_published, after_due_date, visible or hidden.
hidden_results: after_published

limits:
  cpu_seconds: 10
  memory_mb: 400

refused_imports: [sklearn, scipy.cluster, torch, jax, tensorflow, keras, autograd]

assignments:
  hw1_kmeans:
    title: k-means
    questions:
      assign_clusters: 10
      update_centers: 12
      distortion: 8
      kmeans: 16
      kmeans_pp_init: 14
      kmeans_restarts: 10
      soft_assign: 10
    written:
      choosing_k: 6
      strips: 6
      hard_em: 8

  hw2_em:
    title: EM and the ELBO
    questions:
      log_gaussian: 8
      log_joint: 4
      log_likelihood: 6
      e_step: 8
      elbo: 6
      kl_divergence: 6
      m_step: 10
      m_step_map: 6
      fit_gmm: 10
      bic: 4
      sc1: 3
      sc2: 4
      sc3: 3
      sc5: 2
    written:
      decomposition: 6
      covariance_update: 8
      collapse: 6

  hw3_pca:
    title: Principal component analysis
    questions:
      standardize: 8
      pca_eig: 10
      pca_svd: {points: 10, never_replace: [pca_eig]}
      project: 5
      reconstruct: 5
      reconstruction_error: 6
      explained_variance_ratio: 6
      choose_k: 6
      choose_k_by_gap: 4
      power_iteration: 8
      subspace_cosines: 6
      sc4: 6
    written:
      variance_and_residual: 10
      held_out_error: 10

  hw4_factor:
    title: Factor analysis
    questions:
      fa_log_likelihood: 14
      fa_e_step: 16
      fa_m_step: 18
      fit_fa: 16
      ppca_fit: 16
    written:
      parameter_count: 10
      rotation: 10

  hw5_ica:
    title: Independent component analysis
    questions:
      whiten: 10
      mean_log_likelihood: 10
      ica_gradient: 10
      ica_sgd_step: 6
      natural_gradient: 6
      fit_ica: 8
      source_signs: 6
      extended_infomax_step: 8
      fastica_step: 10
      abs_correlation: 6
    written:
      gaussian_sources: 10
      only_a_rotation: 10

  hw6_vae:
    title: Variational autoencoders and self-supervision
    questions:
      gaussian_kl: 8
      reparameterize: 6
      vae_elbo: 10
      encoder_gradients: 12
      linear_vae_elbo: 12
      info_nce: 10
      next_token_loss: 8
      masked_token_loss: 6
      linear_probe: 8
    written:
      vae_as_em: 10
      diffusion: 10

  hw7:
    title: Means
    questions:
      column_means: 10
