/* The plots of a record, drawn by gnuplot. */
#pragma once

#include "record.h"

/* A row of <svg> elements, from malloc, or NULL after saying what is wrong. */
char *zev_plots_draw(struct zev_record *record);
