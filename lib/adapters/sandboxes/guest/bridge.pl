# One end of a bridge between two sandboxes' loopbacks, whose standard streams the worker joins: bridge.pl [PORT...]
# With ports it listens on them, and never connects to anything. Without, it makes the connections that the other end took.
#
# It prints one byte once it is ready. Then a frame is a connection's number (4 bytes), a port (2), a length (4) and that
# much data. A port opens the connection. With neither port nor data, the sender has no more to say, and may still listen.
use strict;
use IO::Select;
use IO::Socket::INET;
use Socket qw(AF_INET6 IN6ADDR_LOOPBACK pack_sockaddr_in6);
require(__FILE__ =~ s{[^/]*$}{write-all.pl}r);

$SIG{PIPE} = 'IGNORE';
my %port_of;
my $watched = IO::Select->new(\*STDIN);
for my $port (@ARGV) {
  my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', LocalPort => $port, Listen => 128) or next;
  $port_of{$server} = $port;
  $watched->add($server);
}
my ($count, $pending, %socket_of, %number_of, %half_closed) = (0, '');

sub send_frame { write_all(\*STDOUT, pack('N n N/a*', @_)) or exit }

sub adopt {
  my ($number, $socket) = @_;
  ($socket_of{$number}, $number_of{$socket}) = ($socket, $number);
  $watched->add($socket);
}

sub end_direction {
  my ($number) = @_;
  return unless $half_closed{$number}++;
  my $socket = delete $socket_of{$number};
  delete $half_closed{$number};
  delete $number_of{$socket};
  $watched->remove($socket);
  close $socket;
}

sub dial {
  my ($port) = @_;
  my $socket = IO::Socket::INET->new(PeerAddr => '127.0.0.1', PeerPort => $port);
  return $socket if $socket;
  socket($socket, AF_INET6, SOCK_STREAM, 0) && connect($socket, pack_sockaddr_in6($port, IN6ADDR_LOOPBACK)) ? $socket : undef;
}

sub deliver {
  sysread(STDIN, $pending, 65536, length $pending) or exit;
  while (length $pending >= 10) {
    my ($number, $port, $length) = unpack('N n N', $pending);
    last if length $pending < 10 + $length;
    my $data = substr(substr($pending, 0, 10 + $length, ''), 10);
    if ($port) {
      next if @ARGV;
      my $socket = dial($port);
      $socket ? adopt($number, $socket) : send_frame($number, 0, '');
    } elsif (my $socket = $socket_of{$number}) {
      if ($length) { write_all($socket, $data) }
      else { shutdown($socket, 1); end_direction($number) }
    }
  }
}

write_all(\*STDOUT, "\n");
while (1) {
  for my $handle ($watched->can_read) {
    if ($handle == \*STDIN) {
      deliver();
    } elsif (my $port = $port_of{$handle}) {
      adopt(++$count, $handle->accept // next);
      send_frame($count, $port, '');
    } elsif (my $number = $number_of{$handle}) {
      sysread($handle, my $data, 65536);
      send_frame($number, 0, $data // '');
      next if length $data;
      $watched->remove($handle);
      end_direction($number);
    }
  }
}
