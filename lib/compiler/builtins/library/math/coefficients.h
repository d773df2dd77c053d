/* Written by fit.py. Terms run from the constant one up; errors are relative, after rounding. */
#pragma once

#if REAL_BITS == 32

/* Sums of parts. A HEAD is so short that its product with any exponent is exact. A TAIL is positive. */
#define LN2_HEAD (0x1.62e4p-1f)
#define LN2_TAIL (0x1.7f7d1cp-20f)
#define LOG10_2_HEAD (0x1.344p-2f)
#define LOG10_2_TAIL (0x1.3509f8p-18f)
#define HALF_PI_HIGH (0x1.921fb6p+0f)
#define HALF_PI_MIDDLE (-0x1.777a5cp-25f)
#define HALF_PI_LOW (-0x1.ee59dap-50f)
/* exp(x) = P(x), on [-0.3467, 0.3467]. Error 9.2e-08. */
static constant real exp_terms[] = {0x1p+0f,        0x1.fffff6p-1f, 0x1.fffdc4p-2f,
                                    0x1.555a7cp-3f, 0x1.573ab4p-5f, 0x1.0fa1f2p-7f};
/* exp2(x) = P(x), on [-0.5, 0.5]. Error 9.6e-08. */
static constant real exp2_terms[] = {0x1p+0f,        0x1.62e42ap-1f, 0x1.ebf9bep-3f,
                                     0x1.c6b6bap-5f, 0x1.3ce992p-7f, 0x1.5beb98p-10f};
/* exp10(x) = P(x), on [-0.1506, 0.1506]. Error 4.2e-09. */
static constant real exp10_terms[] = {0x1p+0f,        0x1.26bb1cp+1f, 0x1.53524ap+1f, 0x1.046f9ap+1f,
                                      0x1.2bda3ap+0f, 0x1.156b3cp-1f, 0x1.a61258p-3f};
/* expm1(x) = x + x^2 P(x), on [-0.3467, 0.3467]. Error 1.4e-08. */
static constant real expm1_terms[] = {0x1.fffffep-2f, 0x1.5554b2p-3f, 0x1.555702p-5f, 0x1.122672p-7f, 0x1.6b8a32p-10f};
/* sinh(x) = x + x^3 P(x^2), on [0, 0.1202]. Error 1.3e-08. */
static constant real sinh_terms[] = {0x1.5554bp-3f, 0x1.1227ap-7f};
/* cosh(x) = 1 + x^2 P(x^2), on [0, 0.1202]. Error 9.6e-11. */
static constant real cosh_terms[] = {0x1p-1f, 0x1.5554e6p-5f, 0x1.6d4f0ep-10f};
/* sin(x) = x + x^3 P(x^2), on [0, 0.7744]. Error 9.7e-09. */
static constant real sin_terms[] = {-0x1.555536p-3f, 0x1.1101bap-7f, -0x1.978f6p-13f};
/* cos(x) = 1 + x^2 P(x^2), on [0, 0.7744]. Error 4.0e-10. */
static constant real cos_terms[] = {-0x1p-1f, 0x1.55553ep-5f, -0x1.6c05acp-10f, 0x1.9840e6p-16f};
/* tan(x) = x P(x^2) / Q(x^2), on [0, 0.7744]. Error 5.4e-08. */
static constant real tan_top[] = {0x1p+0f, -0x1.88e3ccp-4f};
static constant real tan_bottom[] = {0x1p+0f, -0x1.b78e8cp-2f, 0x1.3fc532p-7f};
/* asin(x) = x + x^3 P(x^2), on [0, 0.25]. Error 4.9e-09. */
static constant real asin_terms[] = {0x1.5555c8p-3f, 0x1.330206p-4f, 0x1.747b72p-5f, 0x1.8c414ep-6f, 0x1.5959b8p-5f};
/* atan(x) = x + x^3 P(x^2), on [0, 1]. Error 1.8e-08. */
static constant real atan_terms[] = {-0x1.5554dcp-2f, 0x1.9978eep-3f, -0x1.230abp-3f,  0x1.b4dfe8p-4f,
                                     -0x1.35541ep-4f, 0x1.61f7ep-5f,  -0x1.0c24e4p-6f, 0x1.7ec41p-9f};
/* erf(x) = x P(x^2) / Q(x^2), on [0, 15.21]. Error 5.4e-08. */
static constant real erf_top[] = {0x1.20dd74p+0f, 0x1.846e72p-3f,  0x1.af7428p-5f,
                                  0x1.e9f9e8p-9f, 0x1.2ae85cp-12f, 0x1.155cbep-19f};
static constant real erf_bottom[] = {0x1p+0f,        0x1.00b9dap-1f,  0x1.d23286p-4f,
                                     0x1.e8b3e4p-7f, 0x1.2f6456p-10f, 0x1.4108e2p-15f};
/* erfc(x) = exp(-x^2) P(x) / Q(x), on [0, 10.1]. Error 2.5e-08. */
static constant real erfc_top[] = {0x1p+0f, 0x1.3c8456p+0f, 0x1.757212p-1f, 0x1.d32f5cp-3f, 0x1.0aa00ap-5f};
static constant real erfc_bottom[] = {0x1p+0f,        0x1.2eb0e8p+1f, 0x1.32e924p+1f,
                                      0x1.523ab4p+0f, 0x1.9e0f3ep-2f, 0x1.d8932ep-5f};
/* lgamma(x + 1) = x (x - 1) P(x) / Q(x), on [0, 7]. Error 6.3e-08. */
static constant real lgamma_top[] = {0x1.2788dp-1f, 0x1.60d96ap-1f, 0x1.adc0b4p-3f, 0x1.dc5276p-7f, 0x1.c834d6p-15f};
static constant real lgamma_bottom[] = {0x1p+0f, 0x1.9e6b1p+0f, 0x1.906eecp-1f, 0x1.ef5be8p-4f, 0x1.1a27bp-8f};
/* lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x, on [0, 0.01562]. Error 8.1e-11. */
static constant real stirling_terms[] = {0x1.55553cp-4f, -0x1.69bc3cp-9f};
/* log(1 + x) = x + x^2 P(x), on [-0.2929, 0.4143]. Error 3.0e-08. */
static constant real log_terms[] = {-0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.0004bp-2f,  0x1.98d2a8p-3f,
                                    -0x1.535a1ep-3f, 0x1.31839ep-3f, -0x1.2515e2p-3f, 0x1.65f326p-4f};
/* log((2 + x) / (2 - x)) = x + x^3 P(x^2), on [0, 0.1178]. Error 8.1e-10. */
static constant real log_ratio_terms[] = {0x1.55557ap-4f, 0x1.995ed6p-7f, 0x1.31e096p-9f};
/* sin(2 pi x) = x P(x^2), on [0, 0.25]. Error 2.0e-07. */
static constant real sin_turns_terms[] = {0x1.921faep+2f, -0x1.4abb54p+5f, 0x1.46637p+6f,
                                          -0x1.3259fp+6f, 0x1.49ep+5f,     -0x1.89f70ep+3f};
/* cos(2 pi x) = P(x^2), on [0, 0.25]. Error 1.3e-07. */
static constant real cos_turns_terms[] = {0x1p+0f,        -0x1.3bd3cap+4f, 0x1.03c1bap+6f, -0x1.55cdeep+6f,
                                          0x1.e164eap+5f, -0x1.9fd492p+4f, 0x1.a39524p+2f};

#else

/* Sums of parts. A HEAD is so short that its product with any exponent is exact. A TAIL is positive. */
#define LN2_HEAD (0x1.62e42fefa3p-1)
#define LN2_TAIL (0x1.3de6af278ece6p-42)
#define LOG10_2_HEAD (0x1.34413509f7p-2)
#define LOG10_2_TAIL (0x1.3fde623e2566bp-43)
#define HALF_PI_HIGH (0x1.921fb54442d18p+0)
#define HALF_PI_MIDDLE (0x1.1a62633145c07p-54)
#define HALF_PI_LOW (-0x1.f1976b7ed8fbcp-110)
#define TWELFTH_HIGH (0x1.5555555555555p-4)
#define TWELFTH_LOW (0x1.5555555555555p-58)
#define GAMMA_SHIFT 5
/* 2 / pi in words of 64 bits, from its whole part on. */
static constant ulong two_over_pi_words[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
#define QUARTER_PI_FRACTION 0xc90fdaa22168c235UL /* pi / 4, times 2^64. */
/* exp(x) = P(x), on [-0.3467, 0.3467]. Error 9.9e-18. */
static constant real exp_terms[] = {0x1p+0,
                                    0x1p+0,
                                    0x1.000000000000ap-1,
                                    0x1.55555555554fap-3,
                                    0x1.555555555084dp-5,
                                    0x1.1111111127cap-7,
                                    0x1.6c16c184350a9p-10,
                                    0x1.a01a012a2f7c8p-13,
                                    0x1.a01999ed78c92p-16,
                                    0x1.71df257a0188fp-19,
                                    0x1.28ad905b3ccd3p-22,
                                    0x1.ad7f7da172404p-26};
/* exp2(x) = P(x), on [-0.5, 0.5]. Error 9.0e-18. */
static constant real exp2_terms[] = {0x1p+0,
                                     0x1.62e42fefa39efp-1,
                                     0x1.ebfbdff82c59cp-3,
                                     0x1.c6b08d704a0d4p-5,
                                     0x1.3b2ab6fba11p-7,
                                     0x1.5d87fe78b3bbcp-10,
                                     0x1.4309130c2b317p-13,
                                     0x1.ffcbfbf916467p-17,
                                     0x1.62bfcd80e4009p-20,
                                     0x1.b5260c6af0276p-24,
                                     0x1.e612323e32e31p-28,
                                     0x1.e8115d30809e3p-32};
/* exp10(x) = P(x), on [-0.1506, 0.1506]. Error 1.0e-17. */
static constant real exp10_terms[] = {0x1p+0,
                                      0x1.26bb1bbb55516p+1,
                                      0x1.53524c73cea6fp+1,
                                      0x1.0470591de2b7dp+1,
                                      0x1.2bd7609fd6526p+0,
                                      0x1.1429ffd21075dp-1,
                                      0x1.a7ed709ce903cp-3,
                                      0x1.16e4df1bef2fap-4,
                                      0x1.411665d211d9bp-6,
                                      0x1.48995dac506a4p-8,
                                      0x1.2f6c9058f6a65p-10,
                                      0x1.f86700843e126p-13};
/* expm1(x) = x + x^2 P(x), on [-0.3467, 0.3467]. Error 3.5e-19. */
static constant real expm1_terms[] = {0x1p-1,
                                      0x1.5555555555559p-3,
                                      0x1.5555555555558p-5,
                                      0x1.111111110f717p-7,
                                      0x1.6c16c16c1725bp-10,
                                      0x1.a01a01af9b3eap-13,
                                      0x1.a01a019ab82eap-16,
                                      0x1.71ddf92ff8d43p-19,
                                      0x1.27e5004046973p-22,
                                      0x1.af5d27080b7ep-26,
                                      0x1.1f2e29893f56dp-29};
/* sinh(x) = x + x^3 P(x^2), on [0, 0.1202]. Error 2.7e-19. */
static constant real sinh_terms[] = {0x1.5555555555559p-3, 0x1.111111110f64ap-7, 0x1.a01a01b009ea9p-13,
                                     0x1.71ddf7fc4b5b9p-19, 0x1.af5f50a091db2p-26};
/* cosh(x) = 1 + x^2 P(x^2), on [0, 0.1202]. Error 3.4e-18. */
static constant real cosh_terms[] = {0x1.000000000000bp-1, 0x1.555555555024ep-5, 0x1.6c16c185454d4p-10,
                                     0x1.a01997785568ap-16, 0x1.28af8f106a61fp-22};
/* sin(x) = x + x^3 P(x^2), on [0, 0.6178]. Error 3.8e-18. */
static constant real sin_terms[] = {-0x1.5555555555548p-3, 0x1.111111110f74dp-7,   -0x1.a01a019bef0e5p-13,
                                    0x1.71de355bbe9cap-19, -0x1.ae5e5189abe59p-26, 0x1.5d8d498918277p-33};
/* cos(x) = 1 + x^2 P(x^2), on [0, 0.6178]. Error 9.4e-20. */
static constant real cos_terms[] = {-0x1p-1,
                                    0x1.555555555554bp-5,
                                    -0x1.6c16c16c1500ap-10,
                                    0x1.a01a019c8d38ep-16,
                                    -0x1.27e4f7efbc1a7p-22,
                                    0x1.1ee9da51e35fep-29,
                                    -0x1.8fa5a4473cf72p-37};
/* tan(x) = x P(x^2) / Q(x^2), on [0, 0.6178]. Error 2.6e-17. */
static constant real tan_top[] = {0x1p+0, -0x1.06b9062cb4575p-3, 0x1.6fc3b64388173p-9, -0x1.f627950a654e8p-18};
static constant real tan_bottom[] = {0x1p+0, -0x1.d8b1d86baf7ecp-2, 0x1.7e79c5d38c4bp-6, -0x1.b51e271430ac4p-13};
/* asin(x) = x + x^3 P(x^2), on [0, 0.25]. Error 1.5e-17. */
static constant real asin_terms[] = {0x1.555555555539p-3,  0x1.333333336e806p-4,  0x1.6db6db427ae6ep-5,
                                     0x1.f1c72c38bedf9p-6, 0x1.6e89f4466e906p-6,  0x1.1c6be140768fep-6,
                                     0x1.c6fdc9dd86d33p-7, 0x1.8ec2c582986d2p-7,  0x1.abd1404831cb2p-8,
                                     0x1.3ff35ca5f262fp-6, -0x1.09d11ce5c6d2ep-6, 0x1.056cb97488516p-5};
/* atan(x) = x + x^3 P(x^2), on [0, 1]. Error 4.1e-17. */
static constant real atan_terms[] = {
    -0x1.555555555544ap-2, 0x1.9999999983f9ap-3,   -0x1.2492491f9ede4p-3, 0x1.c71c709da5414p-4,  -0x1.745d022c23384p-4,
    0x1.3b12b2c89fda5p-4,  -0x1.11089c84a0097p-4,  0x1.e17815b311347p-5,  -0x1.ad32c0ab6427bp-5, 0x1.7ee428c842ebfp-5,
    -0x1.4f45d4832b635p-5, 0x1.171776fb0b983p-5,   -0x1.a72beb97ed7cfp-6, 0x1.16327b05a4898p-6,  -0x1.2d02254e6a22dp-7,
    0x1.f986dc618fb78p-9,  -0x1.313f8f6da3007p-10, 0x1.d3e519d379e11p-13, -0x1.540b9a8b64755p-16};
/* erf(x) = x P(x^2) / Q(x^2), on [0, 34.81]. Error 4.7e-17. */
static constant real erf_top[] = {
    0x1.20dd750429b6dp+0,  0x1.c81f3cb7deeadp-3,  0x1.1212865885dcbp-4,  0x1.d0f6b4bee153cp-8,  0x1.d1a16373e6cfbp-11,
    0x1.fc2413a56766p-15,  0x1.1c7719f0a3c46p-18, 0x1.9af57d1f56aecp-23, 0x1.13409a2b4e31bp-27, 0x1.e274b879e7fd3p-33,
    0x1.5756db185299cp-38, 0x1.8ccfea089d6f8p-45, 0x1.51462b536066bp-54};
static constant real erf_bottom[] = {0x1p+0,
                                     0x1.0fb93bebcbeefp-1,
                                     0x1.16f178adc4df2p-3,
                                     0x1.6f71be40791d8p-6,
                                     0x1.5b2eed12a5269p-9,
                                     0x1.f1e8a241837c9p-13,
                                     0x1.1730e040f90e3p-16,
                                     0x1.f008a2f68dfecp-21,
                                     0x1.5c58f687497c4p-25,
                                     0x1.7ae0dc49992c9p-30,
                                     0x1.2e10ca8c578cbp-35,
                                     0x1.348d5b739afdap-41,
                                     0x1.512ba57c0c562p-49,
                                     0x1.2bc33632e05c3p-60};
/* erfc(x) = exp(-x^2) P(x) / Q(x), on [0, 27.3]. Error 1.1e-16. */
static constant real erfc_top[] = {0x1p+0,
                                   0x1.18712e83adf1p+1,
                                   0x1.2ff614d109958p+1,
                                   0x1.a29c5e2741adp+0,
                                   0x1.8fae3b4547ac2p-1,
                                   0x1.113d3351fddf4p-2,
                                   0x1.0b78f33e098f4p-4,
                                   0x1.6ac0d4ce7be0fp-7,
                                   0x1.379a703524022p-10,
                                   0x1.0616bdee4a54ap-14};
static constant real erfc_bottom[] = {0x1p+0,
                                      0x1.a8dfe905c2cb2p+1,
                                      0x1.47b0c33c769aap+2,
                                      0x1.361e60e2a14e6p+2,
                                      0x1.9003e4bb92763p+1,
                                      0x1.70c0ca508ca21p+0,
                                      0x1.ee4b113befa33p-2,
                                      0x1.de65bfb8fa911p-4,
                                      0x1.42639587a1accp-6,
                                      0x1.1426b5d535f2bp-9,
                                      0x1.d08a556c85574p-14};
/* lgamma(x + 1) = x (x - 1) P(x) / Q(x), on [0, 7]. Error 3.0e-16. */
static constant real lgamma_top[] = {0x1.2788cfc6fb618p-1, 0x1.af5a95a25fdfbp+0,  0x1.e8a24be2dbcfep+0,
                                     0x1.10e85edda50fp+0,  0x1.3cfa5289d02e9p-2,  0x1.755012bcfcc9bp-5,
                                     0x1.96618d51dd58dp-9, 0x1.4f2a100d59dc1p-14, 0x1.00d833c600259p-21};
static constant real lgamma_bottom[] = {0x1p+0,
                                        0x1.ac0938d9eb582p+1,
                                        0x1.1d5559e4fa909p+2,
                                        0x1.8523f3b184236p+1,
                                        0x1.227e347a636d9p+0,
                                        0x1.d9d9620b645fep-3,
                                        0x1.90d6204cf4ecp-6,
                                        0x1.3a42502faf68dp-10,
                                        0x1.6c43080ae4b2cp-16,
                                        0x1.61245f92e9419p-24};
/* lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x, on [0, 0.01562]. Error 8.3e-18. */
static constant real stirling_terms[] = {0x1.5555555554696p-4, -0x1.6c16c10eb97c9p-9, 0x1.a01870b49803fp-11,
                                         -0x1.37523d0f9198dp-11, 0x1.8dbfdb926dba3p-11};
/* sin(x) = x + x^3 P(x^2), on [0, 2.471]. Error 4.7e-19. */
static constant real wide_sin_terms[] = {-0x1.5555555555555p-3,  0x1.11111111110c8p-7,   -0x1.a01a01a014d77p-13,
                                         0x1.71de3a52a1213p-19,  -0x1.ae6454d4c09d7p-26, 0x1.6123cd1ff1e74p-33,
                                         -0x1.ae438c1abb87ap-41, 0x1.883393173cebp-49};
/* log((2 + x) / (2 - x)) = x + x^3 P(x^2), on [0, 0.1178]. Error 1.2e-18. */
static constant real log_ratio_terms[] = {0x1.5555555555592p-4,  0x1.999999997ff2bp-7,  0x1.24924941e0823p-9,
                                          0x1.c71c521481b18p-12, 0x1.74663d042cea8p-14, 0x1.39a1e2e02570fp-16,
                                          0x1.2f041b52facedp-18};
/* log((2 + x) / (2 - x)) = x + x^3 / 12 + x^5 P(x^2), on [0, 0.1178]. Error 1.1e-20. */
static constant real log_ratio_rest_terms[] = {0x1.9999999999b3p-7,   0x1.2492492457d61p-9,  0x1.c71c722d6751p-12,
                                               0x1.745ce9e272c3fp-14, 0x1.3b1eec52a174bp-16, 0x1.0f7fe04dc9f51p-18,
                                               0x1.0e431c6332abp-20};
/* gamma(x + 1) = (x + GAMMA_SHIFT)^(x + 1/2) exp(-x) P(x) / Q(x), on [0, 200]. Error 3.6e-17. */
static constant real gamma_top[] = {0x1.c9f25c5bfedd9p-2,  0x1.3997dd11cf5bbp-1, 0x1.710d6a6b99bd5p-2,
                                    0x1.e3dd32638dbc4p-4,  0x1.7db4d6c719793p-6, 0x1.6a66f668de5fcp-9,
                                    0x1.7f7799348c3a7p-13, 0x1.5ce01e9975bbcp-18};
static constant real gamma_bottom[] = {0x1p+0,
                                       0x1.53fedf592b61bp+1,
                                       0x1.61b4185c61366p+1,
                                       0x1.7de2825f9be98p+0,
                                       0x1.d55190328c74dp-2,
                                       0x1.4c243f534fc84p-4,
                                       0x1.fa1c56187f9dfp-8,
                                       0x1.42c14566141cfp-12};

#endif
