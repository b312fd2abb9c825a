fn main() -> std::process::ExitCode {
    drumlin::cli::main()
}
