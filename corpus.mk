# make corpus FILE=tickets.csv [TEXT=title LABEL=team LANGUAGE=german CLUSTERS=12]
# Also SHEET=, ENCODING=, and OUTPUT= for another folder than reports/NAME.

# Only the command line counts: LANGUAGE is also a locale variable. The values travel
# in the environment, unexpanded, so that spaces, quotes and dollars survive.
CORPUS_OPTIONS := FILE TEXT LABEL LANGUAGE CLUSTERS SHEET ENCODING OUTPUT
CORPUS_GIVEN := $(foreach name,$(CORPUS_OPTIONS),$(if $(findstring command,$(origin $(name))),$(name)))
$(foreach name,$(CORPUS_GIVEN),$(eval export CORPUS_$(name) := $$(value $(name))))
$(foreach name,$(CORPUS_GIVEN),$(eval unexport $(name)))

.PHONY: corpus
corpus: $(READY)
	@$(BIN)/python notebooks/report.py
