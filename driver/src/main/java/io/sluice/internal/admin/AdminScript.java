package io.sluice.internal.admin;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.execution.Session;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Scripts;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A text of one or more statements, at least one of which is Sluice's own. */
public final class AdminScript {
  /** A statement. It is the database's if it has no command. */
  private record Step(
      @Nullable Command command,
      boolean managed,
      boolean resets,
      String sql,
      List<Integer> parameters) {}

  private final List<Step> steps;

  private AdminScript(List<Step> steps) {
    this.steps = steps;
  }

  /**
   * Returns null if all of the text is the database's.
   *
   * @param parameters the values by index, or null if the text was not prepared
   */
  public static @Nullable AdminScript parse(
      String sql, Session session, @Nullable IntFunction<@Nullable Object> parameters)
      throws SQLException {
    return parse(sql, session.dialect().lexicon(), session, parameters);
  }

  /** The same with no connection, and so with no server that could have such statements itself. */
  static @Nullable AdminScript parse(
      String sql, Lexicon lexicon, @Nullable IntFunction<@Nullable Object> parameters)
      throws SQLException {
    return parse(sql, lexicon, null, parameters);
  }

  private static @Nullable AdminScript parse(
      String sql,
      Lexicon lexicon,
      @Nullable Session session,
      @Nullable IntFunction<@Nullable Object> parameters)
      throws SQLException {
    List<Step> steps = new ArrayList<>();
    int offset = 0;
    int parametersBefore = 0;
    long ownLength = 0;
    for (String statement : Scripts.split(sql, lexicon)) {
      offset = sql.indexOf(statement, offset);
      Words in = new Words(statement, lexicon, offset, parametersBefore, parameters);
      Shape shape = Shape.of(statement, lexicon);
      boolean mayBeAdmin =
          shape.has(Trait.MAY_BE_ADMIN)
              && (session == null
                  || !VendorStatements.isTheServers(
                      new Words(statement, lexicon, offset, parametersBefore, parameters),
                      session));
      Command command = mayBeAdmin ? commandIfShort(in, shape) : null;
      ownLength += command == null ? 0 : statement.length();
      if (ownLength > Words.MAX_LENGTH) {
        throw tooLong();
      }
      Step step =
          new Step(
              command,
              shape.has(Trait.MANAGED),
              shape.has(Trait.RESETS),
              statement,
              in.parameters());
      steps.add(step);
      offset += statement.length();
      parametersBefore += step.parameters.size();
    }
    return steps.stream().allMatch(step -> step.command == null) ? null : new AdminScript(steps);
  }

  /** Whether the text is Sluice's to answer or to refuse, whatever its parameters are. */
  public static boolean isAdmin(String sql, Session session) {
    return isOwnWith("", sql, session);
  }

  /** Whether it is for some values of them, as {@code SHOW VARIABLES LIKE ?} is. */
  public static boolean canBeAdmin(String sql, Session session) {
    return isOwnWith(Variables.PREFIX, sql, session);
  }

  private static boolean isOwnWith(String value, String sql, Session session) {
    try {
      return parse(sql, session, index -> value) != null;
    } catch (SQLException e) {
      return true;
    }
  }

  /** Of a statement that is too long, only the start is read, so its errors would mislead. */
  private static @Nullable Command commandIfShort(Words in, Shape shape) throws SQLException {
    try {
      return command(in, shape);
    } catch (SQLException e) {
      throw in.sql.length() > Words.MAX_LENGTH ? tooLong() : e;
    }
  }

  private static SQLException tooLong() {
    return Failure.BAD_VALUE.because(
        "Sluice's own statements in one text may have at most " + Words.MAX_LENGTH + " characters");
  }

  private static @Nullable Command command(Words in, Shape shape) throws SQLException {
    Command show = Show.parse(in);
    if (show != null) {
      return show;
    } else if (in.take("CANCEL", "STATEMENT")) {
      return Cancellation.parse(in);
    } else if (in.take("CANCEL", "STATEMENTS")) {
      return Cancellation.parseMany(in);
    } else if (in.take("CREATE", "QUEUE", "RULE")) {
      return RuleDdl.parseCreate(in);
    } else if (in.take("DROP", "QUEUE", "RULE")) {
      return RuleDdl.parseDrop(in);
    } else if (in.take("EXPLAIN", "QUEUE")) {
      return Explanation.parse(in);
    } else if (in.take("ALTER", "SYSTEM", "FLUSH", "PLAN", "CACHE")) {
      return AdminScript::forgetShapes;
    }
    return switch (in.term(0)) {
      case "SET", "RESET", "SHOW" -> Variables.parse(in);
      case "CREATE", "ALTER", "DROP" ->
          in.term(1).equals("RESOURCE") ? QueueDdl.parse(in) : RoleDdl.parse(in);
      case "SELECT", "WITH", "(" ->
          shape.has(Trait.WRITES_OR_LOCKS) ? null : ViewQuery.parse(in, shape);
      default -> null;
    };
  }

  private static Answer forgetShapes(Caller caller) throws SQLException {
    caller.requireSuperuser("flush the plan cache");
    caller.engine().forgetShapes();
    return Answer.DONE;
  }

  /** Runs the statements in order, and delivers an answer for each. */
  public void run(Client client) throws SQLException {
    run(new Caller(client.engine(), client, false), client::deliver);
  }

  void run(Caller caller, Consumer<Answer> answers) throws SQLException {
    if (steps.stream().anyMatch(step -> step.command == null)) {
      runMixed(caller).forEach(answers);
      return;
    }
    for (Step step : steps) {
      answers.accept(requireNonNull(step.command).run(caller));
    }
  }

  /**
   * The database's statements go to it as one text, since apart they would not be one transaction.
   * It is queued under the values that are set at its last managed statement.
   */
  private List<Answer> runMixed(Caller caller) throws SQLException {
    if (steps.stream().anyMatch(s -> s.command != null && !(s.command instanceof Command.Local))) {
      throw Failure.UNSUPPORTED.because(
          "of Sluice's statements, only SHOW and a connection's SET and RESET can share a text"
              + " with the database's; send this one by itself");
    }
    Session session = caller.session();
    SessionSettings outcome = session.settings();
    try {
      List<Answer> answers = new ArrayList<>();
      StringJoiner sql = new StringJoiner("\n; "); // A statement may end in a line comment.
      List<Integer> parameters = new ArrayList<>();
      SessionSettings during = outcome;
      for (Step step : steps) {
        answers.add(step.command == null ? Answer.SENT : step.command.run(caller));
        if (step.command == null) {
          sql.add(step.sql);
          parameters.addAll(step.parameters);
          during = step.managed ? session.settings() : during;
          if (step.resets) {
            session.resetSettings();
          }
        }
      }
      SessionSettings after = session.settings();
      session.settings(during);
      caller.connection().send(new Client.Text(sql.toString(), List.of(), parameters));
      outcome = after;
      return answers;
    } finally {
      session.settings(outcome); // After a failure, no SET outlives the RESET that never ran.
    }
  }
}
