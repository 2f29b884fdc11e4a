from shortexp.studies import load_scores

scores = load_scores("length-grid", own=True)
footprints = load_scores("length-footprints", own=True)
