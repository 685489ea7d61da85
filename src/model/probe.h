/* At load: whether a network fits its spec, and what only running it can tell. */
#pragma once

#include "model/shared.h"
#include "model/spec.h"

/* Whether they are known for this spec's lines. */
bool probe_has_facts(const struct shared_network *shared, const struct model_spec *spec);
int probe_recogniser(const struct network *network, const struct model_spec *spec,
                     struct line_facts *out, struct error *e);
int probe_detector(const struct network *network, const struct model_spec *spec, struct error *e);
/* Of a network with one input, for a picture in colour. -1 if it does not run. */
int probe_output_rank(struct shared_network *shared);
