// Clew as others get it: installed, packaged, or fetched into their project.

#include <catch2/catch.hpp>

#include "tests/support/shell.hpp"

namespace clew::test {
namespace {

using Catch::Contains;

/// With nothing of the build on PATH. $source and $build name their folders.
Outcome run_outside(const Sandbox& box, const std::string& commands) {
  return box.run("source='" CLEW_SOURCE_DIR "' build='" CLEW_BINARY_DIR "' PATH=${PATH#*:}\n" +
                 std::string(". \"$source/scripts/mpi_env.sh\"\nset -e\n") + commands);
}

std::string must_run(const Sandbox& box, const std::string& commands) {
  const Outcome outcome = run_outside(box, commands);
  CAPTURE(commands, outcome.out, outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

void install_and_move(const Sandbox& box) {
  must_run(box, R"(cmake --install "$build" --prefix first; mv first 'moved here')");
}

TEST_CASE("an installed copy is moved, and runs the commands of the example workflow") {
  const Sandbox box;
  install_and_move(box);
  const std::string references = must_run(box, "cd 'moved here'; readelf -d bin/clew lib/*.so; cat lib/cmake/clew/*");
  CHECK_THAT(references, !Contains(CLEW_BINARY_DIR) && !Contains(CLEW_SOURCE_DIR));
  const Outcome outcome = run_outside(box, R"(
    export PATH="$PWD/moved here/bin:$PATH" CPATH="$PWD/moved here/include"
    cp -r 'moved here/share/doc/clew/examples' .
    cd examples
    sed -n 's/^ *- run: //p' outside/github-workflow.yml | sh -e)");
  CAPTURE(outcome.err);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, Contains("the counter's update is atomic") && Contains("task_counter.c:"));
  CHECK_THAT(box.read("examples/report.xml"), Contains("<failure"));
}

TEST_CASE("an outside project finds the package, and its test catches the bug") {
  const Sandbox box;
  install_and_move(box);
  must_run(box, R"(
    cmake -G Ninja -S 'moved here/share/doc/clew/examples/outside' -B out -DCMAKE_PREFIX_PATH="$PWD/moved here"
    cmake --build out)");
  const Outcome faulty = run_outside(box, "ctest --test-dir out -R '^atomic$' --output-on-failure");
  CHECK(faulty.status != 0);
  CHECK_THAT(faulty.out, Contains("1 tests failed out of 2") && Contains("start no match of claim"));
  CHECK_THAT(box.read("out/atomic.html"), Contains("<canvas"));

  CHECK_THAT(must_run(box, R"(
    cmake out -DCMAKE_C_FLAGS=-DFIXED; cmake --build out; ctest --test-dir out
    out/report out/atomic.clew "$source/examples/task_counter.chain")"),
             Contains("0 tests failed out of 2") && Contains(" relays\n") && Contains(" events checked\n"));
}

TEST_CASE("clew_add_test refuses a mistake at once") {
  const Sandbox box;
  box.write("a.chain", "");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"COMMAND x", "usage:"},
      {"COMMAND x CHAINS a.chain TIMOUT 3", "TIMOUT"},
      {"COMMAND x CHAINS a.chain TIMEOUT", "number of seconds"},
      {"COMMAND x CHAINS a.chain TIMEOUT soon", "number of seconds"},
      {"COMMAND x CHAINS a.chain ./a.chain", "t.a already"},
      {R"(COMMAND x "" y CHAINS a.chain)", "empty argument"}};
  for (const auto& [arguments, cause] : cases) {
    box.write("CMakeLists.txt", "project(p NONE)\ninclude(\"" CLEW_SOURCE_DIR
                                "/cmake/ClewAddTest.cmake\")\nclew_add_test(NAME t " +
                                    arguments + ")");
    const Outcome outcome = run_outside(box, "cmake -G Ninja -B out -Wno-dev");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains(cause));
  }
}

TEST_CASE("both packages hold the program, and the .deb names what it needs") {
  const Sandbox box;
  const std::string out = must_run(box, R"(
    cpack --config "$build/CPackConfig.cmake" -B .
    tar xf clew-*.tar.gz; clew-*/bin/clew --version
    dpkg-deb -x clew_*.deb root; root/usr/bin/clew --version; ls root/usr/lib
    dpkg-deb -f clew_*.deb Depends)");
  CHECK_THAT(out, Contains("libclew_mpi.so") && Contains("libclew.so") && Contains("libgomp1"));
}

TEST_CASE("a parser generator that does not suit the runtime is refused, with the remedy") {
  const Sandbox box;
  box.write("antlr4", "#!/bin/sh\necho 'ANTLR Parser Generator  Version 4.99.1'\n");
  const Outcome outcome =
      run_outside(box, R"(chmod +x antlr4; cmake -S "$source" -B out -DCLEW_CUDA=OFF -DCLEW_ANTLR="$PWD/antlr4")");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Contains("4.99") && Contains("-DCLEW_ANTLR_JAR"));
}

// It builds the library once more, and so is a CTest test of its own. That build is wide, and reads the usual one's
// file.
TEST_CASE("an outside project fetches Clew from a git URL", "[.][fetch]") {
  const Sandbox box;
  CHECK_THAT(must_run(box, R"(
    mkdir origin; cd origin
    for part in CMakeLists.txt api cli cmake grammar instrument matcher store; do cp -r "$source/$part" .; done
    git init -q -b main; git add .
    git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm 'The working tree'
    cd ..
    cmake -G Ninja -S "$source/examples/outside" -B out -DCLEW_GIT_URL="file://$PWD/origin" -DCLEW_CUDA=OFF \
      -DCMAKE_BUILD_TYPE=None -DCLEW_WIDE=ON
    cmake --build out --target report --parallel 2
    "$build/bin/clew" generate halo --processes 4 --events 32 -o halo.clew
    echo 'expect every W starts W @ R;' >delivered.chain
    out/report halo.clew delivered.chain)"),
             Contains("16 events checked"));
}

}  // namespace
}  // namespace clew::test
