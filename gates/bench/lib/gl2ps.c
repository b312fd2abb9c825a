/* Sorts triangles with gl2ps and writes an SVG in which a polygon's colour is its triangle's index.
 * Arguments: the input (nine floats a triangle: pixels, with y up, and a depth from 0 to 1), the output, the
 * side of the picture, and 1 for a BSP or 2 for a BSP with the best root. Prints the seconds. */
#define _GNU_SOURCE
#include <gl2ps.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static struct timespec start, end;

/* gl2ps sorts only as part of writing, so the clock stops at its first polygon. */
static ssize_t pass_on(void *file, const char *text, size_t size) {
  if (!end.tv_sec && memmem(text, size, "<polygon", 8)) clock_gettime(CLOCK_MONOTONIC, &end);
  return fwrite(text, 1, size, file);
}

int main(int count, char **words) {
  if (count != 5) return 2;
  FILE *input = fopen(words[1], "rb"), *file = fopen(words[2], "wb");
  FILE *output = fopencookie(file, "w", (cookie_io_functions_t){.write = pass_on});
  setlinebuf(output);
  GLint viewport[4] = {0, 0, atoi(words[3]), atoi(words[3])};
  int sort = atoi(words[4]);
  GLint options = GL2PS_NO_OPENGL_CONTEXT | GL2PS_NO_BLENDING | GL2PS_SILENT | (sort == 2 ? GL2PS_BEST_ROOT : 0);
  gl2psBeginPage("", "", viewport, GL2PS_SVG, GL2PS_BSP_SORT, options, GL_RGBA, 0, NULL,
                 0, 0, 0, 0, output, "");
  float corners[3][3];
  for (int index = 0; fread(corners, sizeof corners, 1, input) == 1; index++) {
    GL2PSvertex vertices[3];
    for (int corner = 0; corner < 3; corner++) {
      memcpy(vertices[corner].xyz, corners[corner], sizeof corners[corner]);
      for (int channel = 0; channel < 3; channel++)
        vertices[corner].rgba[channel] = ((index >> (16 - 8 * channel) & 255) + 0.5f) / 255;
      vertices[corner].rgba[3] = 1;
    }
    gl2psAddPolyPrimitive(5 /* GL2PS_TRIANGLE */, 3, vertices, 0, 0, 0, 0xffff, 1, 1, 0, 0, 0);
  }
  clock_gettime(CLOCK_MONOTONIC, &start);
  GLint status = gl2psEndPage();
  printf("%.6f\n", (end.tv_sec - start.tv_sec) + 1e-9 * (end.tv_nsec - start.tv_nsec));
  return fclose(output) || fclose(file) || status != GL2PS_SUCCESS;
}
