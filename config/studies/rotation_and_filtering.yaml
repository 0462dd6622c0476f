question: Does the forest gain from levelling each cloud, or from removing outliers? (Rigotto, §6.6)
experiments: [3def, 3def_levelled, 3def_filtered, 3def_levelled_filtered]
baseline: 3def
