"""Data from and to files, images, expected values, and the files that the writer makes."""
import os
import subprocess

import numpy

from runner import InFolder, main, run

PROGRAM = """
typedef struct { int a, b; } pair;
kernel void twice(global float *v) { v[get_global_id(0)] *= 2; }
kernel void longs(global long *v) {}
kernel void pairs(global pair *v) { v->b += v->a; }
kernel void sample(read_only image2d_t in, sampler_t sampler, write_only image2d_t out, float2 at) {
    write_imagef(out, (int2)(0), read_imagef(in, sampler, at));
}
kernel void shapes(read_only image1d_t line, read_only image1d_buffer_t buffer, read_only image1d_array_t lines,
                   read_only image2d_array_t planes, read_only image3d_t volume, global int *out) {
    out[0] = read_imagei(line, 1).x;
    out[1] = read_imagei(buffer, 2).x;
    out[2] = read_imagei(lines, (int2)(1, 2)).x;
    out[3] = read_imagei(planes, (int4)(1, 0, 3, 0)).x;
    out[4] = read_imagei(volume, (int4)(0, 2, 1, 0)).x;
}
"""


class Data(InFolder):
    program = PROGRAM

    def test_arrays_go_in_and_come_out_with_their_shape(self):
        values = numpy.arange(6, dtype="f4").reshape(2, 3)
        for array, version in [(values, (1, 0)), (values.astype(">f4"), (2, 0)), (values, (3, 0))]:
            with open(self.folder / "in #1.npy", "wb") as file:
                numpy.lib.format.write_array(file, array, version)
            self.assert_says(self.launch("twice", '<file="in #1.npy" save=out.npy>', size=6), 0)
            numpy.testing.assert_array_equal(numpy.load(self.folder / "out.npy"), values * 2, strict=True)

    def test_complex_numbers_are_pairs(self):
        numpy.save(self.folder / "z.npy", numpy.array([1 + 2j], "c8"))
        self.assertEqual(self.dumped(self.launch("twice", "<file=z.npy dump>", size=2)), ["2", "4"])

    def test_raw_bytes_need_no_type_and_are_taken_as_they_are(self):
        (self.folder / "in").write_bytes(b"\xef\xbb\xbf\0\1\0\0\0")
        self.assert_says(self.launch("pairs", "<file=in save=out>"), 0)
        self.assertEqual((self.folder / "out").read_bytes(), b"\xef\xbb\xbf\0\xf0\xbb\xbf\0")

    def test_files_that_do_not_fit_are_refused(self):
        for name, array in {"f8": numpy.zeros(2), "f4": numpy.zeros(2, "f4"), "empty": numpy.zeros(0, "f4"),
                            "fortran": numpy.zeros((2, 3), "f4").T, "records": numpy.zeros(1, "f4,f4")}.items():
            numpy.save(self.folder / name, array)
        (self.folder / "short.npy").write_bytes((self.folder / "f4.npy").read_bytes()[:-1])
        (self.folder / "text.npy").write_text("1 2 3 4 5 6")
        for header, message in [("file=f8.npy", "holds double"), ("file=f4.npy size=4", "holds 8 bytes"),
                                ("file=empty.npy", "no data"), ("file=fortran.npy", "Fortran"),
                                ("file=records.npy", "tofile"), ("file=short.npy", "its length"),
                                ("file=text.npy", "no .npy file"), ("file=gone", "cannot find"),
                                ("file=.", "not a regular file"), ("size=4 fill=0 save=/dev/full", "cannot write"),
                                ("size=4 fill=0 save=gone/out", "cannot write")]:
            with self.subTest(header):
                self.assert_refused(self.launch("twice", f"<{header}>"), "t.sim:5: ", message)

    def test_samplers_do_what_their_words_say(self):
        for words, x, value in [("", -1, "0"), ("address=clamp_to_edge", -1, "2"), ("filter=linear", 1, "3"),
                                ("normalized address=repeat", 1.75, "4")]:
            result = self.launch("sample", f"""<image=2x1 order=r channel=float> 2 4 <sampler {words}>
                                               <image=1x1 order=r channel=half_float noinit dump> <size=8> {x} 0.5""")
            self.assertEqual(self.dumped(result), [value], words)

    def test_an_images_array_has_rows_first(self):
        pixels = numpy.arange(24, dtype="u1").reshape(2, 3, 4)
        numpy.save(self.folder / "in", pixels)
        arguments = """<image=%s order=rgba channel=unorm_int8 file=in.npy save=out.npy> <sampler>
                       <image=1x1 order=rgba channel=unorm_int8 noinit> <expect> 20 21 22 23 <size=8> 2 1"""
        self.assert_says(self.launch("sample", arguments % "3x2"), 0)
        numpy.testing.assert_array_equal(numpy.load(self.folder / "out.npy"), pixels, strict=True)
        self.assert_refused(self.launch("sample", arguments % "2x3"), "shape")

    def test_every_type_of_image(self):
        images = [f"<image={size} order=r channel=signed_int32 range=0:{last}> <expect range=0:{last}>"
                  for size, last in [("2", 1), ("3", 2), ("2x3", 5), ("2x3x4", 23), ("2x3x4", 23)]]
        result = self.launch("shapes", "\n".join(images) + "<size=20 noinit dump>")
        self.assertEqual(self.dumped(result), ["1", "2", "5", "19", "10"])

    def test_tolerances(self):
        for start, expectation, passes in [
            ("1", "> 2", True), ("1", "> 2.0000002", False), ("1", "ulp=1> 2.0000002", True),
            ("1", "ulp=1> 2.0000005", False), ("-1e-45", "ulp=3> 1e-45", True), ("1", "abs=0.5> 2.5", True),
            ("1", "abs=0.4> 2.5", False), ("1", "rel=0.5> 4", True), ("1", "rel=0.5> 1", False),
            ("-nan", "> nan", True), ("nan", "abs=1e30> 1", False), ("3e38", "ulp=9> 3.4028234e38", False),
            ("-0", "> 0", True),
        ]:
            with self.subTest(expectation):
                self.assert_says(self.launch("twice", f"<size=4> {start} <expect {expectation}"), 0 if passes else 2)
        self.assert_says(self.launch("longs", "<size=8> 9007199254740993 <expect> 9007199254740992"), 2)

    def test_a_mismatch_names_the_values_and_the_dump_goes_on(self):
        result = self.launch("twice", "<size=48 range=0:11 dump>\n<expect range=0:11>", size=12)
        self.assert_says(result, 2, "mismatch: 'v' differs in 11 of 12 values", "t.sim:6", "  v[1] is 2, not 1\n",
                         "furthest off: v[11] is 22, not 11")
        self.assertIn("v[11] = 22", result.stdout)

    def test_a_written_launch_replays_to_its_result(self):
        subprocess.run([os.environ["SAMPLE_WRITER"], self.folder / "saved"], check=True)
        self.assert_says(run("--uninitialized", self.folder / "saved.sim"), 0)
        (self.folder / "saved.0.after").write_bytes(bytes(32))
        self.assert_says(run(self.folder / "saved.sim"), 2, "8 of 8 values")


main()
