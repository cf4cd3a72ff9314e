# A sandbox's only way out: relay.pl PORT. It listens on the sandbox's own loopback, and carries each connection over
# its standard streams to the worker's proxy. Perl, because the smallest Debian and Ubuntu images have nothing else.
#
# A frame is a connection's number (4 bytes), a length (4 bytes) and that much data. Length 0 ends the connection.
# The first frame, for connection 0, says that the relay listens.
use strict;
use IO::Select;
use IO::Socket::INET;
require(__FILE__ =~ s{[^/]*$}{write-all.pl}r);

$SIG{PIPE} = 'IGNORE';
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', LocalPort => $ARGV[0], Listen => 128) or die "$!\n";
my $watched = IO::Select->new($server, \*STDIN);
my ($count, $pending, %socket_of, %number_of) = (0, '');

sub send_frame { write_all(\*STDOUT, pack('N N/a*', @_)) or exit }

sub drop {
  my $socket = delete $socket_of{$_[0]} or return;
  delete $number_of{$socket};
  $watched->remove($socket);
  close $socket;
}

sub deliver {
  sysread(STDIN, $pending, 65536, length $pending) or exit;
  while (length $pending >= 8) {
    my ($number, $length) = unpack('N N', $pending);
    last if length $pending < 8 + $length;
    my $data = substr(substr($pending, 0, 8 + $length, ''), 8);
    if (!$length) { drop($number) }
    elsif ($socket_of{$number}) { write_all($socket_of{$number}, $data) }
  }
}

send_frame(0, '');
while (1) {
  for my $handle ($watched->can_read) {
    if ($handle == \*STDIN) {
      deliver();
    } elsif ($handle == $server) {
      my $socket = $server->accept or next;
      $socket_of{ $number_of{$socket} = ++$count } = $socket;
      $watched->add($socket);
    } elsif (my $number = $number_of{$handle}) {
      sysread($handle, my $data, 65536);
      send_frame($number, $data // '');
      drop($number) unless length $data;
    }
  }
}
