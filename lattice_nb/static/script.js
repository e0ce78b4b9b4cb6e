{% include "basics.js" %}
{% include "diagram.js" %}
{% include "heatmap.js" %}
{% include "edits.js" %}
{% include "review.js" %}
{% include "groups.js" %}
{% include "panels.js" %}
{% include "explorer.js" %}
