;;; Makes an attacker feint at one entrance and enter by another. Load it after `attacker.lisp`.
;;;
;;; The last of the team fires at the nearest entrance, while the others go round to the furthest. It rejoins them on
;;; their next order. A team that starts indoors, or finds one entrance only, attacks as usual.
;;;
;;;   the lead:   choose -> size-up-ground -> find-decoy -> find-entrance -> stack
;;;   the last:   stack -> find-part -> feint -> make-noise

(chunk-type (feinting-mission (:include mission))
  planned ; `t` once the feint has been thought of
  decoy   ; the entrance at which to make a noise, until it knows who is to
  target) ; the same, for the one who does
(define-chunks size-up-ground find-decoy find-entrance find-part feint make-noise)

;;; group: feint

(p think-of-a-feint
   =goal> step choose here =here planned nil
   ?imaginal> state free buffer empty
   ==>
   =goal> step size-up-ground planned t
   +space> kind room name =here shape outside)

;;; end of group

(p look-for-decoy
   =goal> step size-up-ground here =here
   =space> shape outside
   ==>
   =goal> step find-decoy
   +space> kind opening room =here - shape outside walk lowest)

(p look-for-far-entrance
   =goal> step find-decoy here =here
   =space> name =decoy
   ==>
   =goal> step find-entrance decoy =decoy
   +space> kind opening room =here - shape outside - name =decoy walk highest)

(p order-feint
   =goal> step find-entrance here =here decoy =decoy search =search
   =space> name =door beyond =room side =side
   ==>
   =goal> step stack legs idle drill door place =door room =room side =side
   +signal> cmd radio message door place =door room =here about =room side =side value =search decoy =decoy)

(p start-indoors
   =goal> step size-up-ground
   ?space> buffer failure
   ==>
   =goal> step choose)

(p find-no-decoy
   =goal> step find-decoy
   ?space> buffer failure
   ==>
   =goal> step choose)

(p find-no-other-entrance
   =goal> step find-entrance
   ?space> buffer failure
   ==>
   =goal> step choose decoy nil)

;;; The feint itself

(p hear-of-feint
   =goal> step =step decoy nil
   =inbox> message door decoy =decoy
   ==>
   =goal> planned t decoy =decoy
   =inbox>)

(p ask-own-part
   =goal> step stack legs idle decoy =decoy
   ==>
   =goal> step find-part
   +space> kind self)

(p go-round
   =goal> step find-part
   =space> kind self rank =rank - size =rank
   ==>
   =goal> step stack decoy nil)

(p go-to-decoy
   =goal> step find-part decoy =decoy here =here
   =space> kind self rank =rank size =rank
   ==>
   =goal> step feint legs moving decoy nil target =decoy
   +body> isa move to =decoy spot stack side near room =here)

(p fire-at-decoy
   =goal> step feint - legs moving target =decoy
   ?weapon> state free
   ==>
   =goal> step make-noise
   +weapon> isa fire at =decoy mode hasty
   +temporal> isa time)

(p keep-up-noise
   =goal> step make-noise
   =temporal> > ticks 38 ; about 4 s
   ?body> - rank 1
   ==>
   =goal> step feint)

(p break-off-feint
   =goal> step make-noise
   ?body> rank 1
   ==>
   =goal> step stack legs idle)

(spp (think-of-a-feint :u 30) (hear-of-feint :u 20) (ask-own-part :u 20))
