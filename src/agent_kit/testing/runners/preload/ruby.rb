# Loaded by every Ruby process of a test run. It acts only once RSpec, minitest or test-unit is loaded.
# It requires no library: that could hide a `require` that the project lacks, or upset Bundler.
module AgentKitPreload
  FOLDER = File.dirname(__dir__)
  CWD = Dir.pwd

  class << self
    def start(name)
      @run = format("%s/%.6f-%d", FOLDER, Time.now.to_f, Process.pid)
      File.write("#{@run}.started", json({ name: name, cwd: CWD }))
      File.write("#{@run}.report", "")
      ENV["RUBYOPT"] = ENV["RUBYOPT"].to_s.sub(/-r\S*agent_kit_preload\.rb/, "")
    end

    def record(test, error)
      return unless @run

      File.write("#{@run}.report", "#{json(test.merge(describe(error)))}\n", mode: "a")
    end

    def wanted?(file, name)
      return true if wanted.nil? || file.nil? || !File.exist?(file)

      names = wanted[File.realpath(file)]
      !names.nil? && (names.empty? || names.include?(name))
    end

    # Spec-style names hold a count of the tests above them, which moves with every new one.
    def minitest_name(class_name, method_name)
      "#{class_name}::#{method_name.to_s.sub(/\Atest_\d{4}_/, '')}"
    end

    # An example with no description gets one from its last matcher, which varies with the result.
    def rspec_name(example)
      description = example.metadata[:description_args].join(" ")
      "#{example.example_group.metadata[:full_description]} #{description}".strip
    end

    def rspec_file(example)
      File.expand_path(example.metadata[:rerun_file_path], CWD)
    end

    private

    def wanted
      return unless File.exist?("#{__dir__}/wanted")

      @wanted ||= File.read("#{__dir__}/wanted", encoding: "UTF-8").split("\x1e").to_h do |row|
        file, *names = row.split("\x1f")
        [file, names]
      end
    end

    def describe(error)
      return {} if error.nil?

      { error: error.class.name, message: error.message, unknown_name: unknown_name?(error),
        trace: Array(error.backtrace).first(200).join("\n") }
    end

    def unknown_name?(error)
      return error.receiver.is_a?(Module) || test_case?(error.receiver) if error.is_a?(NoMethodError)

      error.is_a?(NameError) || error.is_a?(LoadError)
    rescue ArgumentError # the error has no receiver
      false
    end

    def test_case?(object)
      bases = %w[Minitest::Test RSpec::Core::ExampleGroup Test::Unit::TestCase]
      object.class.ancestors.any? { |type| bases.include?(type.name) }
    end

    def json(fields)
      pairs = fields.map { |key, value| "\"#{key}\":#{json_value(value)}" }
      "{#{pairs.join(',')}}"
    end

    def json_value(value)
      return value.to_s if [true, false].include?(value) || value.is_a?(Numeric)

      text = value.to_s.dup.force_encoding("UTF-8").scrub
      "\"#{text.gsub(/["\\\x00-\x1f]/) { |character| format('\\u%04x', character.ord) }}\""
    end
  end

  module MinitestReporter
    def start
      AgentKitPreload.start("minitest")
      Rails::TestUnitReporter.prepend(NeverFailFast) if defined?(Rails::TestUnitReporter)
      super
    end

    def record(result)
      error = result.failure unless result.skipped?
      error = error.error if error.is_a?(Minitest::UnexpectedError)
      status = result.passed? ? "passed" : "failed"
      status = "skipped" if result.skipped?
      file, line = result.source_location
      name = AgentKitPreload.minitest_name(result.klass, result.name)
      AgentKitPreload.record({ file: file, line: line, order: result.name, name: name, status: status }, error)
      super
    end
  end

  module MinitestFilter
    def runnable_methods
      super.select do |method_name|
        file, = instance_method(method_name).source_location
        AgentKitPreload.wanted?(file, AgentKitPreload.minitest_name(name, method_name))
      end
    end
  end

  # test-unit is started like minitest, and its report is read as one of minitest's.
  module TestUnitReporter
    def run(*)
      AgentKitPreload.start("minitest") unless AgentKitPreload.instance_variable_defined?(:@run)
      file, line = self.class.instance_method(method_name).source_location
      name = "#{self.class.name}::#{local_name}"
      return unless AgentKitPreload.wanted?(file, name)

      super
      status = passed? ? "passed" : "failed"
      status = "skipped" if @agent_kit_error.class.name.to_s.match?(/::(Omitted|Pended)Error\z/)
      error = @agent_kit_error || RuntimeError.new("The test failed.") if status == "failed"
      AgentKitPreload.record({ file: file, line: line, order: local_name, name: name, status: status }, error)
    end
    ruby2_keywords(:run) if respond_to?(:ruby2_keywords, true)

    private

    def handle_exception(error)
      @agent_kit_error ||= error
      super
    end
  end

  module NeverFailFast
    def fail_fast?
      false
    end
  end

  module RSpecReporter
    def initialize(*)
      AgentKitPreload.start("rspec") unless AgentKitPreload.instance_variable_defined?(:@run)
      super
    end

    def example_finished(example)
      status = example.execution_result.status.to_s.sub("pending", "skipped")
      test = { file: AgentKitPreload.rspec_file(example), line: 0, status: status,
               name: AgentKitPreload.rspec_name(example),
               order: example.metadata[:scoped_id].gsub(/\d+/) { |number| number.rjust(6, "0") } }
      AgentKitPreload.record(test, example.exception)
      super
    end

    def notify_non_example_exception(error, context)
      file = context[/while loading (.*)\./, 1]
      AgentKitPreload.record({ file: file, line: 0, order: "", name: "", status: "failed" }, error) if file
      super
    end
  end

  module RSpecConfiguration
    def fail_fast
      nil
    end

    def only_failures
      false
    end
    alias only_failures? only_failures
  end

  module RSpecFilter
    def prune(examples)
      super.select do |example|
        AgentKitPreload.wanted?(AgentKitPreload.rspec_file(example), AgentKitPreload.rspec_name(example))
      end
    end
  end

  EXTENSIONS = {
    "Minitest::CompositeReporter" => ->(type) { type.prepend(MinitestReporter) },
    "Minitest::Test" => ->(type) { type.singleton_class.prepend(MinitestFilter) },
    "Test::Unit::TestCase" => ->(type) { type.prepend(TestUnitReporter) },
    "RSpec::Core::Reporter" => ->(type) { type.prepend(RSpecReporter) },
    "RSpec::Core::Configuration" => ->(type) { type.prepend(RSpecConfiguration) },
    "RSpec::Core::FilterManager" => ->(type) { type.prepend(RSpecFilter) }
  }.freeze

  # A class may define its own `name`, so Module's is used.
  name_of = Module.instance_method(:name)
  TracePoint.new(:end) { |point| EXTENSIONS[name_of.bind(point.self).call]&.call(point.self) }.enable
end
