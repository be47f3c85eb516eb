;;; To go with unit.lisp and go-to.lisp: picks one of the three nearest standing targets at random, and picks again
;;; when it hears that this one has fallen. It marks the fallen ones as attended in `space`.

(chunk-type raiding choosing pass pick distance place)
(define-chunks start search check fallen)

(p pick-nearest
   =goal> choosing start
   ==>
   =goal> choosing search pass 0 pick nil
   +space> kind place type target)

(p pick-second
   =goal> choosing start
   ==>
   =goal> choosing search pass 1 pick nil
   +space> kind place type target)

(p pick-third
   =goal> choosing start
   ==>
   =goal> choosing search pass 2 pick nil
   +space> kind place type target)

(p check-whether-fallen
   =goal> choosing search
   =space> name =place range =range
   ==>
   =goal> choosing check place =place distance =range
   +space> name =place :attended t)

(p skip-fallen
   =goal> choosing check place =place distance =range
   =space> name =place
   ==>
   =goal> choosing search
   +space> kind place type target > range =range - name =place)

(p pass-over-first
   =goal> choosing check pass 2 place =place distance =range
   ?space> buffer failure
   ==>
   =goal> choosing search pass 1 pick =place
   +space> kind place type target > range =range - name =place)

(p pass-over-last
   =goal> choosing check pass 1 place =place distance =range
   ?space> buffer failure
   ==>
   =goal> choosing search pass 0 pick =place
   +space> kind place type target > range =range - name =place)

(p take-this-one
   =goal> choosing check pass 0 place =place
   ?space> buffer failure
   ==>
   =goal> choosing nil target =place)

(p take-the-last-one
   =goal> choosing search pick =place
   ?space> buffer failure
   ==>
   =goal> choosing nil target =place)

(p find-none-left
   =goal> choosing search pick nil
   ?space> buffer failure
   ==>
   =goal> choosing nil)

(p hear-of-fall
   =goal> choosing nil
   =inbox> message fallen place =place
   ==>
   =goal> choosing fallen
   +space> name =place :attended nil)

(p lose-own-target
   =goal> choosing fallen target =place
   =space> name =place
   ==>
   =goal> choosing start)

(p keep-own-target
   =goal> choosing fallen - target =place
   =space> name =place
   ==>
   =goal> choosing nil)
